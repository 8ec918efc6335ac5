// The keys, their buttons, and the box that takes a language without a key.
"use strict";

const DIGITS = [..."123456789"];

class Keys {
  /** `commands` maps the keys that give no label to what they do. */
  constructor(onLabel, onAgree, commands) {
    Object.assign(this, { onLabel, onAgree, commands });
    document.onkeydown = (event) => this.#press(event);
    const input = $("#chooser input");
    input.oninput = () => input.setCustomValidity("");
    $("#chooser form").onsubmit = (event) => {
      event.preventDefault();
      this.#choose(input);
    };
  }

  draw() {
    const buttons = this.#labelKeys().map(({ key, name, action }) => {
      return Object.assign(element("button", element("kbd", key), name), { onclick: action, tabIndex: -1 });
    });
    $("#label-keys").replaceChildren(...buttons);
  }

  #labelKeys() {
    const gives = (key, code) => ({ key, name: nameOf(code), action: () => this.onLabel(code) });
    return [
      ...labels.languages.slice(0, DIGITS.length).map((code, index) => gives(DIGITS[index], code)),
      gives("O", "other"),
      gives("N", "no_speech"),
      { key: "L", name: "Name a language…", action: () => this.#openChooser() },
      { key: "Enter", name: "The model is right", action: this.onAgree },
    ];
  }

  #press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || $("#chooser").open) return;
    // By position, since a French keyboard's top row types digits only with Shift.
    const key = (/^Digit(\d)$/.exec(event.code)?.[1] ?? event.key).toLowerCase();
    const worksAControl = /^(enter| |arrow.*)$/.test(key) && event.target.matches("button, input, select");
    const labelKey = this.#labelKeys().find((each) => each.key.toLowerCase() === key);
    const action = labelKey?.action ?? this.commands[key];
    if (!action || worksAControl) return;
    event.preventDefault();
    // A held key must not label what nobody has heard.
    if (!event.repeat || key.startsWith("arrow")) action();
  }

  #openChooser() {
    this.known ??= knownLanguages();
    $("#languages").replaceChildren(...this.known.map((code) => new Option(code, nameOf(code))));
    $("#chooser form").reset();
    $("#chooser input").setCustomValidity("");
    $("#chooser").showModal();
  }

  #choose(input) {
    const typed = input.value.trim().toLowerCase();
    const starting = this.known.filter((code) => nameOf(code).toLowerCase().startsWith(typed));
    const exact = this.known.find((code) => [code, nameOf(code).toLowerCase()].includes(typed));
    if (exact || starting.length === 1) {
      $("#chooser").close();
      this.onLabel(exact ?? starting[0]);
    } else {
      input.setCustomValidity("Choose a language from the list.");
      input.reportValidity();
    }
  }
}

/** The model's, and each with a two-letter code. */
function knownLanguages() {
  const letters = [..."abcdefghijklmnopqrstuvwxyz"];
  const pairs = letters.flatMap((first) => letters.map((second) => first + second));
  pairs.splice(pairs.indexOf("na"), 1); // a manifest takes it for "not available"
  const current = pairs.filter((code) => languageNames.of(code) && Intl.getCanonicalLocales(code)[0] === code);
  return [...new Set([...REVIEW.languages, ...current])].sort((a, b) => nameOf(a).localeCompare(nameOf(b)));
}
