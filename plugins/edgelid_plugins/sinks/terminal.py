"""Shows people what is being heard."""

import sys
from datetime import datetime
from typing import TYPE_CHECKING

from edgelid import api

if TYPE_CHECKING:
    from edgelid_plugins.sinks.dashboard import Dashboard


class TerminalSink(api.Sink):
    """A line per transmission and, in a terminal, each channel's level and probabilities."""

    def __init__(self, settings: api.Settings) -> None:
        super().__init__(settings)
        self.wants_levels = sys.stdout.isatty()
        self._dashboard: Dashboard | None = None
        self._name_width = 0

    def send(self, event: api.Event) -> None:
        if isinstance(event, api.Started):
            self._name_width = max(map(len, event.channels))
            if self.wants_levels:
                from edgelid_plugins.sinks.dashboard import Dashboard

                self._dashboard = Dashboard(event)
        elif self._dashboard:
            self._dashboard.update(event)
        if isinstance(event, api.Report) and event.decision.final:
            if self._dashboard:
                self._dashboard.print(self._line(event), event.decision)
            else:
                print(self._line(event), flush=True)

    def close(self) -> None:
        if self._dashboard:
            self._dashboard.close()

    def _line(self, report: api.Report) -> str:
        decision = report.decision
        return (
            f"{datetime.fromtimestamp(report.unix_time_s):%H:%M:%S}  "
            f"{report.channel:{self._name_width}}  #{report.transmission:<3}  "
            f"{decision.start_s:6.1f} s  +{decision.end_s - decision.start_s:4.1f} s  "
            f"{decision.summary()}{'  (late)' if report.late else ''}"
        )
