"""Draws sentences: radio phraseology from the grammars beside this file, or everyday words."""

import functools
import random
import re
import tomllib
from pathlib import Path

import wordfreq

EVERYDAY_VOCABULARY_WORDS = 8000


def transmission(language: str, rng: random.Random, rule: str = "transmission") -> str:
    """One controller's or pilot's transmission, with borrowed words tagged: `es:hola`."""
    return " ".join(_expand(rule, _rules(language), rng).split())


def everyday_words(language: str, rng: random.Random) -> str:
    """Words at their natural frequency, so that the model hears more than phraseology."""
    words, frequencies = _vocabulary(language)
    return " ".join(rng.choices(words, frequencies, k=rng.randint(12, 20)))


def _expand(rule: str, rules: dict[str, str], rng: random.Random) -> str:
    text = rng.choice(rules[rule].split("|"))
    text = re.sub(r"\[(.*?)\]", lambda optional: rng.choice([optional[1], ""]), text)
    return re.sub(r"\{(\w+)\}", lambda reference: _expand(reference[1], rules, rng), text)


@functools.cache
def _rules(language: str) -> dict[str, str]:
    files = [Path(__file__).with_name(f"{name}.toml") for name in ("shared", language)]
    return tomllib.loads("\n".join(file.read_text("utf-8") for file in files))


@functools.cache
def _vocabulary(language: str) -> tuple[list[str], list[float]]:
    common = wordfreq.top_n_list(language, EVERYDAY_VOCABULARY_WORDS)
    words = [word for word in common if word.isalpha() and (len(word) > 1 or word in "aiy")]
    return words, [wordfreq.word_frequency(word, language) for word in words]
