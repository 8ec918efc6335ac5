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
    table.find_header(_COLUMNS, _ALIASES)
    for number, cells in table.rows():
        is_title = number < table.header_line and sum(map(bool, cells)) < 2
        if is_title or _is_header(_fields(cells)):
            continue
        if table.columns and number > table.header_line:
            by_column = dict(zip(table.columns, cells, strict=False))
            if by_column.get("phones") and not by_column.get("word"):
                raise EdgelidError(f"{table.where(number)} has phones but no word. Add it.")
            if table.columns != _COLUMNS:  # with no other columns, each phone may have a cell
                cells = [by_column.get(name, "") for name in _COLUMNS]
        if fields := _fields(cells):
            yield number, fields


def _fields(cells: list[str]) -> list[str]:
    return _FIELD.findall(unicodedata.normalize("NFC", " ".join(cells).replace('"', "")))


def _is_header(fields: list[str]) -> bool:
    return {_ALIASES.get(name, name) for name in map(str.lower, fields)} >= set(_COLUMNS)
