"""A table of text, whose first column names the rows."""

from dataclasses import dataclass

from edgelid.text.printable import printable


@dataclass(frozen=True)
class Table:
    headings: list[str]
    rows: list[list[str]]
    is_numeric: bool = True

    def __str__(self) -> str:
        lines = [[printable(cell) for cell in line] for line in (self.headings, *self.rows)]
        first_width, *widths = (max(map(len, column)) for column in zip(*lines, strict=True))
        align = str.rjust if self.is_numeric else str.ljust
        return "\n".join(
            "  ".join([name.ljust(first_width), *map(align, cells, widths)]).rstrip()
            for name, *cells in lines
        )
