// Joins the parts of the page. `REVIEW` comes from transmissions.js, which `edgelid review` writes.
"use strict";

// The model's confidence is in a language, so `no_speech` has none, and comes last.
const certainty = (each) => (each.answer === "no_speech" ? 2 : each.confidence) + (each.answer !== "uncertain");
const ORDERS = {
  doubt: (a, b) => certainty(a) - certainty(b),
  time: () => 0,
  random: (a, b) => (a.id < b.id ? -1 : 1), // an id is a hash
};
const FILTERS = {
  "All": () => true,
  "Not labelled": (each) => !each.label,
  "Labelled": (each) => each.label,
  "Corrected": (each) => each.label && each.label !== each.guess,
};

const transmissions = laidEndToEnd(REVIEW.recordings);
const labels = new Labels(transmissions, REVIEW.languages);
const overview = new Overview(REVIEW.recordings, transmissions, goTo);
const list = new List((transmission) => overview.mark(transmission));
const undoable = [];
const keys = new Keys(labelAndGoOn, () => labelAndGoOn(list.current?.guess), {
  " ": () => list.toggle(),
  arrowup: () => list.playAt(list.position - 1),
  arrowdown: () => list.playAt(list.position + 1),
  backspace: () => relabel(null),
  delete: () => relabel(null),
  u: undo,
});

function laidEndToEnd(recordings) {
  let offset_s = 0;
  return recordings.flatMap((recording) => {
    recording.offset_s = offset_s;
    offset_s += recording.duration_s;
    return recording.transmissions.map((each) => ({ ...each, recording }));
  });
}

function relabel(label) {
  if (!list.current) return;
  undoable.push([list.current, list.current.label]);
  labels.set(list.current, label);
  draw();
}

function labelAndGoOn(label) {
  relabel(label);
  if (list.position + 1 < list.shown.length) list.playAt(list.position + 1);
}

function undo() {
  if (!undoable.length) return;
  const [transmission, label] = undoable.pop();
  labels.set(transmission, label);
  draw();
  goTo(transmission);
}

function goTo(transmission) {
  if (!list.shown.includes(transmission)) {
    $("#filter").value = "All";
    arrange();
  }
  list.playAt(list.shown.indexOf(transmission));
}

/** Not after each label, which would move rows from under the person. */
function arrange() {
  const filter = $("#filter").value;
  const shown = transmissions.filter(FILTERS[filter] ?? ((each) => classOf(each) === filter));
  shown.sort(ORDERS[$("#order").value]);
  list.show(shown, shown.findIndex((each) => !each.label));
}

function draw() {
  const own = labels.toExport(false).length, all = labels.toExport($("#with-model").checked).length;
  const ofModel = all > own ? ` and the model's ${grouped(all - own)}` : "";
  $("#export").textContent = `Export your ${counted(own, "label")}${ofModel}`;
  $("#export").disabled = !all;
  $("#progress").textContent = `${grouped(own)} of ${grouped(transmissions.length)} labelled`;
  drawFilters();
  for (const part of [overview, keys, list]) part.draw();
}

function drawFilters() {
  const select = $("#filter"), chosen = select.value || "All";
  const classes = [...new Set([...transmissions.map(classOf), chosen])].filter((code) => !FILTERS[code]);
  const options = classes.map((code) => new Option(nameOf(code), code)).sort((a, b) => a.text.localeCompare(b.text));
  select.replaceChildren(...Object.keys(FILTERS).map((name) => new Option(name)), ...options);
  select.value = chosen;
}

$("#subject").textContent = [
  `${counted(transmissions.length, "transmission")} in ${counted(REVIEW.recordings.length, "recording")}`,
  duration(overview.total_s),
  `model ${REVIEW.model}`,
].join(" · ");
$("#filter").onchange = $("#order").onchange = arrange;
$("#with-model").onchange = draw;
$("#export").onclick = () => download("labels.csv", manifest(labels.toExport($("#with-model").checked)));
// Once the mouse has worked a control, Space and Enter are the list's again.
document.onclick = (event) => event.detail && !event.target.closest("select, dialog") && $("#list").focus();
document.onchange = (event) => event.target.matches("#filter, #order, #with-model") && $("#list").focus();
addEventListener("storage", () => {
  labels.load();
  draw();
});
draw();
arrange();
