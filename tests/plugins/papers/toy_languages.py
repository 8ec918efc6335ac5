"""Three made-up languages whose phones are chords, so that the truth about each frame is known."""

import numpy as np
import soundfile

RATE_HZ = 8000
PHONES_HZ = {
    "a": (700, 1200), "i": (350, 2400), "u": (400, 800), "s": (2800, 3300),
    "m": (500, 1800), "k": (1500, 2100), "r": (1000, 2700),
}  # fmt: skip
WORDS = {
    "es": ["masa", "sika", "kura", "misu"],
    "en": ["arsk", "imsk", "ukmi", "riam"],
    "fr": ["aui", "suai", "irua", "ausi"],
}


def speak(words, rng):
    """The samples, and the phone of each sample ("" for silence)."""
    phones = ["", "", *(phone for word in words for phone in word), "", ""]
    lengths = rng.integers(560, 1000, len(phones))
    pitch = rng.uniform(0.97, 1.03)
    pieces = []
    for phone, length in zip(phones, lengths, strict=True):
        phases = 2 * np.pi * np.outer(np.arange(length), PHONES_HZ.get(phone, ())) / RATE_HZ
        pieces.append(0.2 * np.sin(pitch * phases).sum(axis=1) + rng.normal(0, 0.01, length))
    return np.concatenate(pieces).astype(np.float32), np.repeat(phones, lengths)


def sentence(language, rng):
    return rng.choice(WORDS[language], 4).tolist()


def write_corpus(folder, clips_each=24):
    rng = np.random.default_rng(0)
    rows = ["path\tlanguage\tspeaker\ttext"]
    for language, words in WORDS.items():
        (folder / f"{language}.dict").write_text("".join(f"{w} {' '.join(w)}\n" for w in words))
        for number in range(clips_each):
            name, said = f"{language}-{number}.wav", sentence(language, rng)
            soundfile.write(folder / name, speak(said, rng)[0], RATE_HZ)
            rows.append(f"{name}\t{language}\t{language}{number}\t{' '.join(said)}")
    (folder / "clips.tsv").write_text("\n".join(rows) + "\n")
