"""Turns a sentence into IPA, in an accent."""

import functools
import itertools
import random
from collections.abc import Mapping

from phonemizer.backend import EspeakBackend

from tools.synthesis.accents import Rules, accented

_ESPEAK_VOICES = {"en": "en-us", "es": "es"}


def to_ipa(
    text: str, language: str, accents: Mapping[str, Rules], strength: float, rng: random.Random
) -> str:
    """`accents` are by language, since a tagged word such as `es:hola` is said in its own."""
    tagged_words = [word.rpartition(":") for word in text.split()]
    spans = []
    for spoken_in, words in itertools.groupby(tagged_words, lambda word: word[0] or language):
        span = " ".join(word for _, _, word in words)
        ipa = "".join(_espeak(spoken_in).phonemize([span], strip=True))
        spans.append(accented(ipa, accents.get(spoken_in, {}), strength, rng))
    return " ".join(spans).replace("ː", "").replace(" ,", ",")


@functools.cache
def _espeak(language: str) -> EspeakBackend:
    return EspeakBackend(
        _ESPEAK_VOICES[language],
        with_stress=True,
        preserve_punctuation=True,
        language_switch="remove-flags",
    )
