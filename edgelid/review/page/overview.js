// Each class's share of the speech, and a timeline of the recordings laid end to end.
"use strict";

const BAR_PX = 4;
const MIN_TICK_GAP_PX = 110;
const TICK_STEPS_S = [1, 2, 5, 10, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 86400];

class Overview {
  constructor(recordings, transmissions, onPick) {
    this.recordings = recordings;
    this.transmissions = transmissions;
    this.total_s = recordings.reduce((sum, each) => sum + each.duration_s, 0);
    const timeline = $("#timeline");
    timeline.onclick = (event) => onPick(this.#nearest(event));
    timeline.onmousemove = (event) => {
      const near = this.#nearest(event);
      timeline.title = `${near.recording.name} ${clock(near.start_s)}: ${nameOf(classOf(near))}`;
    };
    new ResizeObserver(() => this.draw()).observe(timeline);
  }

  draw() {
    const groups = this.#groups();
    this.#drawShares(groups);
    this.#drawTimeline(groups);
    this.#drawAxis();
  }

  mark(transmission) {
    $("#timeline i").style.left = `${(100 * middleOf(transmission)) / this.total_s}%`;
  }

  /** The transmissions of each colour: languages by their share, then the rest. */
  #groups() {
    const byColour = new Map();
    for (const each of this.transmissions) {
      const code = classOf(each), colour = colourOf(code);
      if (!byColour.has(colour)) byColour.set(colour, { colour, codes: new Set(), members: [], speech_s: 0 });
      const group = byColour.get(colour);
      group.codes.add(code);
      group.members.push(each);
      if (code !== "no_speech") group.speech_s += each.end_s - each.start_s;
    }
    const rank = ({ codes }) => (codes.size > 1 ? -0.5 : Object.keys(NOT_LANGUAGES).indexOf([...codes][0]));
    return [...byColour.values()].sort((a, b) => rank(a) - rank(b) || b.speech_s - a.speech_s);
  }

  #drawShares(groups) {
    const all_s = groups.reduce((sum, group) => sum + group.speech_s, 0);
    $("#shares").replaceChildren(...groups.map(({ colour, codes, members, speech_s }) => {
      const names = [...codes].map(nameOf), percent = (100 * speech_s) / all_s;
      const name = names.length > 1 ? `${names.length} more languages` : names[0];
      const share = speech_s ? `${percent < 1 ? "<1" : Math.round(percent)}%` : "";
      const count = element("small", `(${grouped(members.length)})`);
      const title = `${names.join(", ")}: ${counted(members.length, "transmission")}, ${duration(speech_s)} of speech`;
      return Object.assign(dotted("li", colour, `${name} `, element("b", share), " ", count), { title });
    }));
    $("#share-bar").replaceChildren(...groups.filter((group) => group.speech_s).map((group) => {
      const part = element("span");
      part.style.setProperty("--colour", group.colour);
      part.style.flexGrow = (100 * group.speech_s) / all_s;
      return part;
    }));
  }

  /** A bar's height is the seconds on the air in its stretch of time. */
  #drawTimeline(groups) {
    const canvas = $("#timeline canvas"), context = canvas.getContext("2d");
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const bars = Math.ceil(canvas.clientWidth / BAR_PX), stack = new Float32Array(bars);
    const tops = groups.map(({ members }) => {
      for (const each of members) spread(each, stack, this.total_s / bars);
      return stack.slice();
    });
    const scale = canvas.height / Math.max(...stack), edge = (bar) => Math.round((bar * canvas.width) / bars);
    for (let layer = groups.length - 1; layer >= 0; layer--) {
      context.fillStyle = groups[layer].colour;
      tops[layer].forEach((top, bar) => {
        context.fillRect(edge(bar), canvas.height, edge(bar + 1) - edge(bar), -Math.ceil(top * scale));
      });
    }
  }

  /** Times count from the start of each recording, as they do in the list. */
  #drawAxis() {
    const least_s = (this.total_s * MIN_TICK_GAP_PX) / $("#axis").clientWidth, ticks = [];
    const step_s = TICK_STEPS_S.find((step) => step >= least_s) ?? least_s;
    for (const { name, offset_s, duration_s } of this.recordings) {
      const hasRoom = offset_s - ticks.at(-1)?.at_s >= least_s && this.total_s - offset_s >= least_s;
      if (hasRoom || !ticks.length) ticks.push({ at_s: offset_s, text: name, className: "name" });
      for (let at_s = step_s; at_s + least_s <= duration_s; at_s += step_s) {
        ticks.push({ at_s: offset_s + at_s, text: clock(at_s), className: "" });
      }
    }
    $("#axis").replaceChildren(...ticks.map(({ at_s, text, className }, index) => {
      const tick = Object.assign(element("span", text), { className, title: text });
      tick.style.left = `${(100 * at_s) / this.total_s}%`;
      tick.style.right = `${100 - (100 * (ticks[index + 1]?.at_s ?? this.total_s)) / this.total_s}%`;
      return tick;
    }));
  }

  #nearest(event) {
    const box = $("#timeline").getBoundingClientRect();
    const at_s = (this.total_s * (event.clientX - box.left)) / box.width;
    const distance = (each) => Math.abs(middleOf(each) - at_s) - (each.end_s - each.start_s) / 2;
    return this.transmissions.reduce((best, each) => (distance(each) < distance(best) ? each : best));
  }
}

const middleOf = ({ recording, start_s, end_s }) => recording.offset_s + (start_s + end_s) / 2;

function spread({ recording, start_s, end_s }, bars, bar_s) {
  const from = (recording.offset_s + start_s) / bar_s, to = (recording.offset_s + end_s) / bar_s;
  for (let bar = Math.floor(from); bar < Math.min(to, bars.length); bar++) {
    bars[bar] += Math.min(to, bar + 1) - Math.max(from, bar);
  }
}
