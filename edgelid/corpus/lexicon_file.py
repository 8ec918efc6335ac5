"""A word and its phones on each line, as in CMUdict, Kaldi, or a spreadsheet's columns."""

import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from edgelid.errors import EdgelidError
from edgelid.text.table import Table

Phones = tuple[str, ...]

_REMARK = re.compile(r"(^|\s)#.*")
_FIELD = re.compile(r"[^\s,;|]+")
_VARIANT_NUMBER = re.compile(r"\(\d+\)$")
_COLUMNS = ["word", "phones"]
_ALIASES = {"words": "word", "phonemes": "phones", "pronunciation": "phones"}


def read_lexicon_file(path: Path) -> dict[str, list[Phones]]:
    entries: dict[str, list[Phones]] = {}
    table = Table(path)
    for number, (word, *phones) in _entries(table):
        if not phones:
            raise EdgelidError(f"{table.where(number)}: {word!r} has no phones. Add them.")
        entries.setdefault(normalised(_VARIANT_NUMBER.sub("", word)), []).append(tuple(phones))
    if not entries:
        raise EdgelidError(f"{path} lists no words. Write a word and its phones on each line.")
    return entries


def normalised(spelling: str) -> str:
    return spelling.lower().replace("’", "'")


def _entries(table: Table) -> Iterator[tuple[int, list[str]]]:
    table.lines = [_REMARK.sub("", line) for line in table.lines]
    has_other_columns = table.find_header(_COLUMNS, _ALIASES) and table.columns != _COLUMNS
    if has_other_columns:
        records = table.records(is_whole=lambda record: all(map(record.get, _COLUMNS)))
        rows = ((number, [row.get(name, "") for name in _COLUMNS]) for number, row in records)
    for number, cells in rows if has_other_columns else table.rows():
        text = unicodedata.normalize("NFC", " ".join(cells).replace('"', ""))
        fields = _FIELD.findall(text)
        headings = {_ALIASES.get(field.lower(), field.lower()) for field in fields}
        if fields and not headings >= set(_COLUMNS):
            yield number, fields
