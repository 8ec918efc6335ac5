// A person's labels: kept in the browser, and exported as a manifest.
"use strict";

const MAX_OFFERED_LANGUAGES = 6;
const LANGUAGES_KEY = `edgelid:languages:${REVIEW.id}`;
const MANIFEST_COLUMNS = [
  "path", "language", "start_s", "end_s", "labelled_by", "model_language", "model_confidence",
];

class Labels {
  /** Those with a key and a colour: the model's most heard, then any that the person has used. */
  languages;

  constructor(transmissions, modelLanguages) {
    this.transmissions = transmissions;
    this.languages = mostHeard(transmissions, modelLanguages);
    this.load();
  }

  load() {
    try {
      // So that each language has the key that it had before the reload.
      this.languages = JSON.parse(localStorage.getItem(LANGUAGES_KEY)) ?? this.languages;
      for (const each of this.transmissions) this.#note(each, localStorage.getItem(keyOf(each)));
    } catch {
      warnOfStorage();
    }
  }

  /** A label of null removes it. Each has its own entry, so two tabs cannot undo each other's work. */
  set(transmission, label) {
    this.#note(transmission, label);
    try {
      if (label) localStorage.setItem(keyOf(transmission), label);
      else localStorage.removeItem(keyOf(transmission));
      localStorage.setItem(LANGUAGES_KEY, JSON.stringify(this.languages));
    } catch {
      warnOfStorage();
    }
  }

  /** The model's answers are guesses, so they go only when asked for, and never its doubtful ones. */
  toExport(withModel) {
    return this.transmissions.filter((each) => each.label || (withModel && each.answer !== "uncertain"));
  }

  #note(transmission, label) {
    transmission.label = label;
    if (label && isLanguage(label) && !this.languages.includes(label)) this.languages.push(label);
  }
}

const keyOf = (transmission) => `edgelid:${transmission.id}`;
const classOf = (transmission) => transmission.label ?? transmission.answer;

function warnOfStorage() {
  warn("This browser will not keep your labels. Export them before you close or reload the page.");
}

function mostHeard(transmissions, modelLanguages) {
  if (modelLanguages.length <= MAX_OFFERED_LANGUAGES) return [...modelLanguages];
  // Doubtful guesses count too, or a site where the model is seldom sure would get no keys.
  const weights = new Map();
  for (const { guess, confidence } of transmissions) weights.set(guess, (weights.get(guess) ?? 0) + confidence);
  const heard = [...weights.keys()].filter(isLanguage);
  return heard.sort((a, b) => weights.get(b) - weights.get(a)).slice(0, MAX_OFFERED_LANGUAGES);
}

function manifest(transmissions) {
  const rows = transmissions.map((each) => {
    // Paths are absolute, so a spreadsheet takes none for a formula.
    const { path } = each.recording;
    const file = `"${(path ?? `${REVIEW.audio_folder}/${each.id}.wav`).replaceAll('"', '""')}"`;
    const span = path ? [each.start_s, each.end_s] : ["", ""];
    return [file, classOf(each), ...span, each.label ? "person" : "model", each.guess, each.confidence];
  });
  // Without the byte order mark, Excel does not read UTF-8.
  return `\ufeff${[MANIFEST_COLUMNS, ...rows].map((row) => `${row.join(",")}\n`).join("")}`;
}

function download(name, text) {
  const link = Object.assign(element("a"), { download: name });
  link.href = URL.createObjectURL(new Blob([text], { type: "text/csv" }));
  link.click();
}
