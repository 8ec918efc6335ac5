"""Writes CSV in which users' text stays text, and manifests that can be saved anywhere."""

import csv
import io
import re
from collections.abc import Iterable
from pathlib import Path

Cell = str | float | None

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# A manifest reads a backslash as a separator, trims its cells, and holds only Unicode.
_UNLISTABLE = re.compile(r"[\\\x00-\x1f\ud800-\udfff]|\s$")


def csv_line(cells: Iterable[Cell]) -> bytes:
    """In UTF-8. All text is quoted, since a spreadsheet may split at `;` as well."""
    line = io.StringIO()
    csv.writer(line, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n").writerow(map(_inert, cells))
    return line.getvalue().encode(errors="replace")


def absolute_name(path: Path) -> str:
    return (path.parent.resolve() / path.name).as_posix()


def is_listable(path: Path) -> bool:
    """Whether a manifest's row could lead back to it."""
    return path.is_file() and not _UNLISTABLE.search(absolute_name(path))


def _inert(cell: Cell) -> Cell:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell
