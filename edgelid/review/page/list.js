// The list of transmissions and its player. Only the rows in sight exist, so length costs nothing.
"use strict";

const ROW_PX = 42;
const SPARE_ROWS = 4;
const MAX_LEVEL = 9;

class List {
  shown = [];
  position = 0;
  #audio = $("audio");
  #box = $("#list");
  #loaded = null;
  #drawnAt = 0;
  #frame = 0;

  constructor(onMove) {
    this.onMove = onMove;
    this.#box.onscroll = () => this.#box.scrollTop === this.#drawnAt || this.draw();
    new ResizeObserver(() => this.draw()).observe(this.#box);
    for (const type of ["play", "pause", "emptied"]) this.#audio.addEventListener(type, () => this.#follow());
    this.#audio.onerror = () => warn(`Cannot play audio/${this.#loaded.id}.wav. Copy the whole folder of this page.`);
  }

  get current() {
    return this.shown[this.position];
  }

  show(transmissions, position) {
    this.#audio.pause();
    this.shown = transmissions;
    this.#box.firstChild.style.height = `${transmissions.length * ROW_PX}px`;
    this.moveTo(position);
  }

  moveTo(position) {
    this.position = Math.max(0, Math.min(position, this.shown.length - 1));
    // The rows on both sides stay in sight: the label just given, and what comes next.
    const box = this.#box, above = (this.position - 1) * ROW_PX, below = (this.position + 3) * ROW_PX;
    box.scrollTop = Math.min(above, Math.max(box.scrollTop, below - box.clientHeight));
    this.draw();
    if (this.current) this.onMove(this.current);
  }

  playAt(position, fromShare = 0) {
    this.moveTo(position);
    if (!this.current) return;
    this.#loaded = this.current;
    this.#audio.src = `audio/${this.current.id}.wav`;
    this.#audio.currentTime = fromShare * (this.current.end_s - this.current.start_s);
    this.#play();
  }

  toggle() {
    if (this.#loaded !== this.current) this.playAt(this.position);
    else if (this.#audio.paused) this.#play();
    else this.#audio.pause();
  }

  draw() {
    const first = Math.max(0, Math.floor(this.#box.scrollTop / ROW_PX) - SPARE_ROWS);
    this.#drawnAt = this.#box.scrollTop;
    const inSight = this.shown.slice(first, first + this.#box.clientHeight / ROW_PX + 2 * SPARE_ROWS);
    this.#box.firstChild.replaceChildren(...inSight.map((each, index) => this.#row(each, first + index)));
  }

  #play() {
    this.#audio.play().catch(() => {}); // a quick key press cuts it short; `onerror` tells of real faults
  }

  #follow() {
    const { paused, currentTime, duration } = this.#audio;
    this.#box.classList.toggle("playing", !paused);
    $("[aria-current] rect")?.setAttribute("width", `${paused ? 0 : (100 * currentTime) / duration || 0}%`);
    cancelAnimationFrame(this.#frame);
    if (!paused) this.#frame = requestAnimationFrame(() => this.#follow());
  }

  #row(transmission, position) {
    const { recording, start_s, end_s, levels, label } = transmission;
    const row = $("#row").content.firstElementChild.cloneNode(true), wave = $(".wave", row);
    Object.assign(row.style, { top: `${position * ROW_PX}px`, height: `${ROW_PX}px` });
    if (position === this.position) row.setAttribute("aria-current", "true");
    wave.setAttribute("viewBox", `-0.5 ${-MAX_LEVEL - 1} ${levels.length} ${2 * MAX_LEVEL + 2}`);
    $("path", wave).setAttribute("d", [...levels].map((level, x) => `M${x} -${level}.5V${level}.5`).join(""));
    $(".length", row).textContent = `${(end_s - start_s).toFixed(1)} s`;
    $("bdi", row).textContent = $(".where", row).title = recording.name;
    $("time", row).textContent = clock(start_s);
    $(".guess", row).append(guessOf(transmission));
    if (label) $(".label", row).append(dotted("span", colourOf(label), nameOf(label)));
    row.onclick = (event) => {
      const box = wave.getBoundingClientRect();
      if (wave.contains(event.target)) this.playAt(position, (event.clientX - box.left) / box.width);
      else if (position === this.position) this.toggle();
      else this.playAt(position);
    };
    return row;
  }
}

function guessOf({ answer, guess, percent }) {
  const [name, detail] = [nameOf(answer), answer === guess ? percent : `${nameOf(guess)} ${percent}`];
  return dotted("span", colourOf(answer), `${name} `, element("small", detail));
}
