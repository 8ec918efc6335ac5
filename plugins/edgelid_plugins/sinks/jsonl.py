"""Decisions and faults as JSON lines."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta

from edgelid import api
from edgelid_plugins.sinks.rotating_log import RotatingLog


class JsonlSink(api.Sink):
    """JSON lines, on standard output (`-`) or in a rotating log."""

    class Settings(api.Settings):
        path: str = "-"
        provisional: bool = True
        heartbeats: bool = False
        max_mb: Annotated[float, Meta(gt=0, le=1e6)] = 50.0
        backups: Annotated[int, Meta(ge=1, le=1000)] = 9

    settings: Settings
    wants_levels = False
    _log: RotatingLog | None = None

    def open(self) -> None:
        if self.settings.path in ("-", "/dev/stdout"):
            return
        path = Path(self.settings.path).expanduser()
        try:
            self._log = RotatingLog(path, round(self.settings.max_mb * 1e6), self.settings.backups)
        except OSError as error:
            raise api.EdgelidError(
                f"Cannot write {path}: {error.strerror}. Check the folder and its permissions."
            ) from None

    def send(self, event: api.Event) -> None:
        if (record := self._record(event)) is None:
            return
        if self._log:
            self._log.append(json.dumps(record))
        else:
            print(json.dumps(record) + "\n", end="", flush=True)

    def close(self) -> None:
        if self._log:
            self._log.close()

    def _record(self, event: api.Event) -> dict[str, Any] | None:
        match event:
            case api.Report() if event.decision.final or self.settings.provisional:
                return {"type": "decision", **event.to_json()}
            case api.Fault():
                return {"type": "fault", **asdict(event)}
            case api.Heartbeat() if self.settings.heartbeats:
                states = {health.channel: health.state for health in event.channels}
                counts = {"dropped": event.dropped, "shed": event.shed}
                return {"type": "heartbeat", "channels": states, **counts}
        return None
