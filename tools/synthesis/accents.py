"""Imitates accents by rewriting IPA. A rule is a pattern and the sounds that may replace it."""

import random
import re

Rules = dict[str, list[str]]

_FIVE_VOWELS: Rules = {
    "eɪ": ["ei", "e"],
    "aɪ": ["ai"],
    "aʊ": ["au"],
    "oʊ": ["o", "ou"],
    "ɔɪ": ["oi"],
    "iː|ɪ|ᵻ": ["i"],
    "uː|ʊ": ["u"],
    "æ|ʌ|ɐ": ["a"],
    "ɑː(?=ɹ)": ["a"],
    "ɑː|ɔː?|oː": ["o"],
    "ɛ": ["e"],
    "ɜːɹ?|ɚɹ?": ["eɾ"],
    "ə(?=n)": ["o", "e"],
    "ə": ["a", "e"],
    "ɾ|ʔ": ["t"],
}

ENGLISH_ACCENTS: dict[str, Rules] = {
    "native": {},
    "spanish": _FIVE_VOWELS
    | {
        r"(?<!\S)s(?=[ptkmnl])": ["es"],
        r"(?<!\S)ɹ": ["r", "ɾ"],
        r"(?<=[nskf])[td](?!\S)": ["", "t"],
        "ɹ": ["ɾ"],
        "h": ["x"],
        "v": ["b", "β"],
        "z": ["s"],
        "dʒ": ["ʝ", "tʃ"],
        "(?<!t)ʃ|ʒ": ["s", "ʃ", "tʃ"],
        "ð": ["d", "ð"],
        "θ": ["θ", "t"],
        "ŋ": ["n"],
    },
    "french": _FIVE_VOWELS | {"ɹ": ["ʁ"], "h": [""], "θ": ["s"], "ð": ["z"]},
    "german": {"ɹ": ["ʁ"], "w": ["v"], "θ": ["s"], "ð": ["z"], "æ": ["ɛ"], r"d(?!\S)": ["t"]},
    "slavic": _FIVE_VOWELS | {"ɹ": ["r"], "w": ["v"], "θ": ["t", "s"], "ð": ["z"], "h": ["x"]},
    "indian": {"t|ɾ": ["ʈ"], "d": ["ɖ"], "θ": ["t"], "ð": ["d"], "[wv]": ["ʋ"], "ɹ": ["ɾ"]},
    "east-asian": _FIVE_VOWELS | {"ɹ": ["ɾ", "l"], "θ": ["s"], "ð": ["d", "z"], "v": ["w", "b"]},
}

# Made of Spanish sounds only, so that a spliced Spanish voice can say it.
ITALIAN_ACCENT: Rules = _FIVE_VOWELS | {
    r"(?<=[ptkbdɡfvl])(?!\S)": ["e", "e", ""],
    "ɹ": ["ɾ", "r"],
    "h": [""],
    "v": ["β"],
    "z": ["s"],
    "dʒ|(?<!t)ʃ|ʒ": ["tʃ"],
    "ð": ["d"],
    "θ": ["t"],
}

SPANISH_ACCENTS: dict[str, Rules] = {
    "castilian": {},
    "american": {"θ": ["s"], "ʎ": ["ʝ"]},
    "southern": {"θ": ["s"], "ʎ": ["ʝ", "ʃ"], "x": ["h"], r"s(?=[ptk]|\s|$)": ["h", ""]},
}


def accented(ipa: str, rules: Rules, strength: float, rng: random.Random) -> str:
    """Apply each matching rule with probability `strength`, in one pass."""
    if not rules:
        return ipa
    replacements = list(rules.values())

    def replace(match: re.Match[str]) -> str:
        assert match.lastindex is not None
        return (
            rng.choice(replacements[match.lastindex - 1]) if rng.random() < strength else match[0]
        )

    return re.sub("|".join(f"({pattern})" for pattern in rules), replace, ipa)
