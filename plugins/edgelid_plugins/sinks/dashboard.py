"""The part of the terminal sink that moves: a row for each channel."""

import sys
import time
from dataclasses import dataclass, replace

from rich.console import Console
from rich.live import Live
from rich.table import Table
from rich.text import Text

from edgelid import api

_METER_CELLS = 20
_METER_RANGE_DB = 70
_HOT_DBFS = -6
_REDRAW_S = 0.08
_FLICKER_DB = 2  # drawing costs more than listening to an idle channel
_MAX_SHARES = 4  # more would not fit 80 columns
_COLOURS = ("yellow", "cyan", "magenta", "green", "blue")


@dataclass
class _Row:
    dbfs: float = -120.0
    is_deaf: bool = False
    decision: api.Decision | None = None


class Dashboard:
    def __init__(self, started: api.Started) -> None:
        self._rows = {name: _Row() for name in started.channels}
        few = started.languages if len(started.languages) <= len(_COLOURS) else ()
        self._colours = dict(zip(few, _COLOURS, strict=False))
        self._drawn_rows: dict[str, _Row] = {}
        self._drawn_at_s = 0.0
        self._live = Live(
            console=Console(highlight=False),
            auto_refresh=False,
            transient=True,
            redirect_stderr=sys.stderr.isatty(),
        )
        self._live.start()

    def update(self, event: api.Event) -> None:
        match event:
            case api.Level() if abs(event.dbfs - self._rows[event.channel].dbfs) > _FLICKER_DB:
                self._rows[event.channel].dbfs = event.dbfs
            case api.Report():
                self._rows[event.channel].decision = event.decision
            case api.Fault() if row := self._rows.get(event.component.removeprefix("channel ")):
                row.is_deaf = not event.cleared
        if self._rows != self._drawn_rows and time.monotonic() - self._drawn_at_s > _REDRAW_S:
            self._draw()

    def print(self, line: str, decision: api.Decision) -> None:
        if language := decision.language:
            # Of many languages, the first few to be heard get a colour each.
            self._colours.setdefault(language, _COLOURS[len(self._colours) % len(_COLOURS)])
        self._live.console.print(Text(line, self._colours.get(language or "", "dim")))

    def close(self) -> None:
        self._live.stop()

    def _draw(self) -> None:
        self._drawn_rows = {name: replace(row) for name, row in self._rows.items()}
        self._drawn_at_s = time.monotonic()
        table = Table.grid(padding=(0, 2))
        for name, row in self._rows.items():
            table.add_row(Text(name, "bold"), _meter(row.dbfs), self._verdict(row))
        self._live.update(table, refresh=True)

    def _verdict(self, row: _Row) -> Text:
        if row.is_deaf:
            return Text("DEAF", "bold red")
        if row.decision is None or row.decision.final:
            return Text("listening (Ctrl-C stops)", "dim")
        shown = list(row.decision.probabilities.items())
        if len(shown) > _MAX_SHARES:
            shown = sorted(shown, key=lambda pair: -pair[1])[:_MAX_SHARES]
        shares = [
            Text(f"{name} {api.percent(share):>3}", self._colours.get(name, ""))
            for name, share in shown
        ]
        return Text("  ").join(shares or [Text("no speech yet", "dim")])


def _meter(dbfs: float) -> Text:
    lit = round(_METER_CELLS * min(max(1 + dbfs / _METER_RANGE_DB, 0), 1))
    return Text.assemble(
        ("█" * lit, "red" if dbfs > _HOT_DBFS else "green"),
        ("·" * (_METER_CELLS - lit), "dim"),
        f" {dbfs:4.0f} dB",
    )
