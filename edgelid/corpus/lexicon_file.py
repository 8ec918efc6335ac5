"""A word and its phones on each line, as in CMUdict, Kaldi, or a spreadsheet's columns."""

import re
import unicodedata
from pathlib import Path

from edgelid.errors import EdgelidError
from edgelid.text.files import read_text

Phones = tuple[str, ...]

_COMMENT = re.compile(r"^(;;;|sep=).*|(^|\s)#.*")
_SEPARATOR = re.compile(r"[\t,;|]")
_VARIANT_NUMBER = re.compile(r"\(\d+\)$")
_HEADINGS = {"words": "word", "phonemes": "phones", "pronunciation": "phones"}
_COLUMNS = ["word", "phones"]


def read_lexicon_file(path: Path) -> dict[str, list[Phones]]:
    entries: dict[str, list[Phones]] = {}
    wanted = None  # the cells to read, where a header shows that there are others
    lines = unicodedata.normalize("NFC", read_text(path)).lstrip("\ufeff").splitlines()
    for number, line in enumerate(lines, 1):
        cells = _SEPARATOR.split(_COMMENT.sub("", line).replace('"', ""))
        names = [name.strip().lower() for name in (cells if cells[1:] else cells[0].split())]
        headings = [_HEADINGS.get(name, name) for name in names]
        if set(headings) >= set(_COLUMNS):
            wanted = None if headings == _COLUMNS else [headings.index(name) for name in _COLUMNS]
            continue
        fields = " ".join([cells[n] for n in wanted if n < len(cells)] if wanted else cells).split()
        if len(fields) == 1:
            raise EdgelidError(f"{path}, line {number}: {fields[0]!r} has no phones. Add them.")
        if fields:
            spelling = normalised(_VARIANT_NUMBER.sub("", fields[0]))
            entries.setdefault(spelling, []).append(tuple(fields[1:]))
    if not entries:
        raise EdgelidError(f"{path} lists no words. Write a word and its phones on each line.")
    return entries


def normalised(spelling: str) -> str:
    return spelling.lower().replace("’", "'")
