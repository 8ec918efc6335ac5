"""Sets measured figures beside the papers', and writes them into a page."""

import re
from collections.abc import Iterable, Mapping, Sequence

from tools.paper_tables.tables import Figures, Table

Measured = Mapping[str, Sequence[Figures]]
"""By recognizer, the figures of each of a table's rows."""

_LEVEL_POINTS = 0.5  # about one Spanish clip


def results(table: Table, measured: Measured) -> str:
    header = [
        "",
        *(f"{name} {column}" for name in ("Paper", *measured) for column in table.columns),
    ]
    rows = [
        [
            row.label,
            *([f"{figure:g}" for figure in row.paper] or [""] * len(table.columns)),
            *(f"{figure:.1f}" for own in measured.values() for figure in own[number]),
        ]
        for number, row in enumerate(table.rows)
    ]
    return f"### {table.title}\n\n{_table(header, rows)}"


def gains(tables: Sequence[tuple[Table, Measured]]) -> str:
    """Each change that a paper measured, and whether ours went the same way."""
    rows = []
    for table, measured in tables:
        base, column = table.rows[0], table.compared
        for number, row in enumerate(table.rows[1:], 1):
            if base.paper and row.paper and row.label in (table.summed_up_by or [row.label]):
                theirs = row.paper[column] / base.paper[column] - 1
                ours = [
                    _verdict(own[0][column], own[number][column], theirs)
                    for own in measured.values()
                ]
                rows.append([row.label, base.label, f"{theirs:+.0%}", *ours])
    return _table(["Technique", "Against", "Paper", *tables[0][1]], rows)


def rewritten(page: str, sections: Mapping[str, str]) -> str:
    """Replace what stands between `<!-- name -->` and `<!-- /name -->`."""
    for name, text in sections.items():
        before, _, after = re.split(f"<!-- /?{name} -->", page)
        page = f"{before}<!-- {name} -->\n{text}\n<!-- /{name} -->{after}"
    return page


def _verdict(before: float, after: float, paper_change: float) -> str:
    if abs(after - before) < _LEVEL_POINTS:
        word = "**level**"
    else:
        word = "agrees" if (after - before) * paper_change > 0 else "**opposite**"
    return f"{before:.1f} → {after:.1f}, {word}"


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
