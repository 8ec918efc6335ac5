"""Transcripts to words, and words to phones."""

import functools
import re
import unicodedata
from collections.abc import Iterable
from typing import Any, NamedTuple

from edgelid.errors import EdgelidError

_ESPEAK_VOICES = {"en": "en-us", "fr": "fr-fr", "zh": "cmn"}
_WORD = re.compile(r"(?:\b([a-z]{2,3}):)?(\w+(?:['’-]\w+)*)")
# espeak-ng's rarer symbols, as the phones that they are heard as through a radio.
_FOLDED_PHONES = {
    phone: tuple(heard.split())
    for phone, heard in {
        "ᵻ": "ɪ", "ɐ": "ə", "ɜ": "ɚ", "ʔ": "t", "n̩": "ə n", "əl": "ə l", "iə": "i ə",
        "aɪə": "aɪ ə", "aɪɚ": "aɪ ɚ", "ɑɹ": "ɑ ɹ", "ɔɹ": "ɔ ɹ", "oɹ": "ɔ ɹ", "ɛɹ": "ɛ ɹ",
        "ɪɹ": "ɪ ɹ", "ʊɹ": "ʊ ɹ", "ʎ": "ʝ", "eʊ": "e u", "ts": "t s", "ɬ": "l",
    }.items()
}  # fmt: skip


class Word(NamedTuple):
    spelling: str
    language: str
    """The language that it is pronounced in."""
    is_borrowed: bool = False
    """Tagged in the transcript, as in `es:hola`: any language may use it."""


def words_of(text: str, language: str) -> list[Word]:
    found = _WORD.findall(unicodedata.normalize("NFC", text).lower())
    return [Word(spelling, tag or language, bool(tag)) for tag, spelling in found]


class Lexicon:
    """Pronunciations from espeak-ng."""

    def phones(self, word: Word) -> tuple[str, ...]:
        return _espeak_phones(word.spelling, word.language)

    def transcribe(self, words: Iterable[Word]) -> list[str]:
        return [phone for word in words for phone in self.phones(word)]


@functools.cache
def _espeak_phones(spelling: str, language: str) -> tuple[str, ...]:
    backend, separator = _espeak(language)
    symbols = " ".join(backend.phonemize([spelling], separator)).replace("|", " ").replace("ː", "")
    return tuple(phone for s in symbols.split() for phone in _FOLDED_PHONES.get(s, (s,)))


@functools.cache
def _espeak(language: str) -> tuple[Any, Any]:
    from phonemizer.backend import EspeakBackend
    from phonemizer.separator import Separator

    try:
        voice = _ESPEAK_VOICES.get(language, language)
        return EspeakBackend(voice, language_switch="remove-flags"), Separator("|", phone=" ")
    except RuntimeError as error:
        raise EdgelidError(
            f"Cannot pronounce {language!r}: {error}. Install espeak-ng, or give a lexicon file."
        ) from None
