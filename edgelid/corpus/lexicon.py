"""Transcripts to words, and words to phones."""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from edgelid.corpus.lexicon_file import Phones, normalised, read_lexicon_file
from edgelid.errors import EdgelidError
from edgelid.languages import language_code

_ESPEAK_VOICES = {"en": "en-us", "fr": "fr-fr", "no": "nb", "zh": "cmn"}
_WORD = re.compile(r"(?:\b([a-z]{2,3})(?:[-_](?:[a-z]{2}|\d{3}))?:)?(\w+(?:['’-]\w+)*)")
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
    return [Word(spelling, _code(tag) if tag else language, bool(tag)) for tag, spelling in found]


@functools.cache
def _code(tag: str) -> str:
    try:
        return language_code(tag)
    except EdgelidError:
        return tag  # it is refused when it comes to be pronounced


class Lexicon:
    """Pronunciations from the user's file for a language, and otherwise from espeak-ng."""

    def __init__(self, files: Mapping[str, str] | None = None, folder: Path = Path()) -> None:
        """`files` are by language, and relative to `folder`."""
        self._listed = {
            language_code(language): read_lexicon_file(folder / file)
            for language, file in (files or {}).items()
        }
        self._missing: set[Word] = set()

    def pronunciations(self, word: Word) -> list[Phones]:
        """The usual one first. Empty if the word is missing."""
        if word.language in self._listed:
            found = self._listed[word.language].get(normalised(word.spelling), [])
        else:
            # espeak-ng never fills in for a file: their phones may be named differently.
            found = list(filter(None, [_espeak_phones(word.spelling, word.language)]))
        if not found:
            self._missing.add(word)
        return found

    def phones(self, word: Word) -> Phones:
        return next(iter(self.pronunciations(word)), ())

    def transcribe(self, words: Iterable[Word]) -> list[str]:
        return [phone for word in words for phone in self.phones(word)]

    def report_missing(self, warn: Callable[[str], None]) -> None:
        """Name every word that was asked for in vain, in a line per language."""
        for language in sorted({word.language for word in self._missing}):
            names = sorted({word.spelling for word in self._missing if word.language == language})
            warn(
                f"left out what the {language!r} lexicon lacks: {', '.join(names)}. "
                "Add these words to a lexicon file."
            )


@functools.cache
def _espeak_phones(spelling: str, language: str) -> Phones:
    backend, separator = _espeak(language)
    symbols = " ".join(backend.phonemize([spelling], separator)).replace("|", " ").replace("ː", "")
    return tuple(phone for s in symbols.split() for phone in _FOLDED_PHONES.get(s, (s,)))


@functools.cache
def _espeak(language: str) -> tuple[Any, Any]:
    from phonemizer.backend import EspeakBackend
    from phonemizer.separator import Separator

    if not EspeakBackend.is_available():
        raise EdgelidError(
            f"Cannot pronounce {language!r} without espeak-ng. Install it, or give a lexicon file."
        )
    if not EspeakBackend.is_supported_language(voice := _ESPEAK_VOICES.get(language, language)):
        raise EdgelidError(
            f"espeak-ng speaks no language called {language!r}. "
            "Use a code like es or en, or give a lexicon file."
        )
    return EspeakBackend(voice, language_switch="remove-flags"), Separator("|", phone=" ")
