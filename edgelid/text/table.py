"""Reads tables as people and spreadsheets save them."""

import csv
import itertools
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from pathlib import Path

from edgelid.errors import EdgelidError
from edgelid.text.files import read_text

Cells = list[str]
Record = dict[str, str]

_SEPARATORS = "\t;,|"
_SNIFFED_LINES = 20
_SNIFFED_CHARACTERS = 500  # of each line
_MAX_LINES_IN_A_ROW = 50
# Excel's hint, a Markdown code fence, and CMUdict's remarks.
_NOT_A_ROW = re.compile(r"sep=.?\W*$|```\w*\s*$|;;;[^;]")
_FORMULA_GUARD = re.compile(r"^'(?=[-+=@])")


class Table:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.columns: list[str] = []
        """Empty until `find_header` finds them."""
        self.is_quoted = True
        """False if a quotation mark is text like any other."""
        text = read_text(path).replace("\0", "").lstrip("\ufeff")
        self.lines = re.split(r"\r\n?|\n", text)
        content = (line for line in self.lines if line.strip() and not line.startswith("#"))
        sample = (line[:_SNIFFED_CHARACTERS] for line in itertools.islice(content, _SNIFFED_LINES))
        self.separator = _sniff("\n".join(sample))
        self.header_line = 0

    def find_header(self, required: Collection[str], aliases: Mapping[str, str]) -> bool:
        """Look past any title for a row that names the `required` columns, perhaps by `aliases`."""
        names = "|".join(name.replace("_", ".") for name in [*required, *aliases])
        heading = re.compile(rf"\b(?:{names})\b\W*", re.IGNORECASE)
        for number, line in enumerate(self.lines, 1):
            if len(found := heading.findall(line)) < len(required):
                continue
            # Only these headings are sniffed, since others may hold commas of their own.
            separator = _sniff("".join(found).replace('"', ""))
            typed = list(map(_column_name, self._cells(line, separator, number)))
            columns = [
                name if aliases.get(name, name) in typed else aliases[name] for name in typed
            ]
            if set(columns) >= set(required):
                self.separator, self.columns, self.header_line = separator, columns, number
                return True
        return False

    def rows(self) -> Iterator[tuple[int, Cells]]:
        """Every line that holds something, and its number."""
        for number, line in enumerate(self.lines, 1):
            if not _NOT_A_ROW.match(line) and any(cells := self._split(line, number)):
                yield number, cells

    def records(self, is_whole: Callable[[Record], bool]) -> Iterator[tuple[int, Record]]:
        """The rows below the header, by column. A quoted cell may hold line breaks, but stray
        quotation marks swallow no line that `is_whole` by itself."""
        number = self.header_line
        header = self._split(self.lines[number - 1], number)
        while number < len(self.lines):
            first, lines = number + 1, self._lines_of_row(number)
            if lines[1:] and sum(is_whole(self._record(line, first)) for line in lines) > 1:
                lines = lines[:1]
            number += len(lines)
            cells = self._split(" ".join(lines), first)
            if any(cells) and cells != header and not re.match("```", lines[0]):
                yield first, dict(zip(self.columns, cells, strict=False))

    def where(self, line_number: int) -> str:
        return f"{self.path}, line {line_number}"

    def _lines_of_row(self, index: int) -> list[str]:
        line = self.lines[index]
        if not self.is_quoted or '"' not in line or line.startswith("#"):
            return [line]
        lines = self.lines[index : index + _MAX_LINES_IN_A_ROW]
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        try:
            next(reader)
        except csv.Error:
            return [line]
        return lines[: reader.line_num]

    def _record(self, line: str, number: int) -> Record:
        return dict(zip(self.columns, self._split(line, number), strict=False))

    def _split(self, line: str, number: int) -> Cells:
        return self._cells(line, self.separator, number)

    def _cells(self, line: str, separator: str, number: int) -> Cells:
        quote = '"' if self.is_quoted else None
        reader = csv.reader([line], delimiter=separator, quotechar=quote, skipinitialspace=True)
        try:
            cells = [cell.strip() for cell in next(reader, [])]
        except csv.Error as error:
            raise EdgelidError(
                f"{self.where(number)} is not a table's row: {error}. Save it as CSV or TSV."
            ) from None
        return [_FORMULA_GUARD.sub("", cell) for cell in cells] if "'" in line else cells


def _sniff(sample: str) -> str:
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)  # a comma is the likeliest to be mere text
    try:
        return sniffer.sniff(sample, _SEPARATORS).delimiter
    except csv.Error:
        return "\t"  # one column


def _column_name(heading: str) -> str:
    """`Start (s)` is `start_s`."""
    return re.sub(r"[\s()-]+", "_", heading.lower()).strip("_")
