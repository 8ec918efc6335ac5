// How classes, times and counts are shown. A user's text only ever becomes a text node.
"use strict";

const NOT_LANGUAGES = {
  other: { name: "Other language", colour: "#8a6fb8" },
  uncertain: { name: "Uncertain", colour: "#9aa3b2" },
  no_speech: { name: "No speech", colour: "#cfd4dc" },
};
const LANGUAGE_COLOURS = ["#e8833a", "#2f7ed8", "#2a9d78", "#d45087", "#c9b11f", "#4cc0dc", "#b5382f"];
const RARE_LANGUAGE_COLOUR = "#7d6b55";
const languageNames = new Intl.DisplayNames("en", { type: "language", fallback: "none" });

const $ = (selector, parent = document) => parent.querySelector(selector);
const isLanguage = (code) => !Object.hasOwn(NOT_LANGUAGES, code);
const nameOf = (code) => NOT_LANGUAGES[code]?.name ?? languageNames.of(code) ?? code;
const grouped = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;

function colourOf(code) {
  const own = LANGUAGE_COLOURS[labels.languages.indexOf(code)];
  return NOT_LANGUAGES[code]?.colour ?? own ?? RARE_LANGUAGE_COLOUR;
}

function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

function dotted(tag, colour, ...children) {
  const made = element(tag, ...children);
  made.className = "dot";
  made.style.setProperty("--colour", colour);
  return made;
}

function clock(seconds) {
  const pair = (number) => String(Math.floor(number)).padStart(2, "0");
  return `${Math.floor(seconds / 3600)}:${pair((seconds / 60) % 60)}:${pair(seconds % 60)}`;
}

function duration(seconds) {
  if (seconds < 100) return `${Math.round(seconds)} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

function warn(text) {
  $("#warning").textContent = text;
}
