"""The sink itself: audio goes through a router to the courier, and transcripts come back."""

import json
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from msgspec import Meta

from edgelid import api
from edgelid_plugins.sinks.extras import require_extra
from edgelid_plugins.sinks.rotating_log import RotatingLog

if TYPE_CHECKING:
    from edgelid_plugins.sinks.wyoming.courier import Courier


class WyomingSink(api.Sink):
    """Streams each call to its language's speech recogniser, and writes the text as JSON lines."""

    class Settings(api.Settings):
        to: dict[str, str] | str
        """A server for each language, or one for all."""
        path: str = "-"
        uncertain: str = "likelier"
        other: str = "likelier"
        timeout_s: Annotated[float, Meta(gt=0, le=3600)] = 30.0
        max_waiting_mb: Annotated[float, Meta(gt=0, le=1e6)] = 50.0
        max_mb: Annotated[float, Meta(gt=0, le=1e6)] = 50.0
        backups: Annotated[int, Meta(ge=1, le=1000)] = 9

    settings: Settings
    wants_levels = False
    wants_live_audio = True

    def __init__(self, settings: Settings) -> None:
        from edgelid_plugins.sinks.wyoming.routes import Routes

        super().__init__(settings)
        require_extra("wyoming", "wyoming")
        self._routes = Routes(settings.to, settings.uncertain, settings.other)
        self._courier: Courier | None = None
        self._log: RotatingLog | None = None
        self._log_fault: str | None = None
        self._lost_by_closing = 0

    def open(self) -> None:
        """A server that is absent is only a fault, since the others may be there."""
        from edgelid_plugins.sinks.wyoming.courier import Courier

        try:
            self._open_log()
        except OSError as error:
            raise api.EdgelidError(self._cannot_write(error)) from None
        self._router = api.Router(self._routes.choose)
        max_bytes = round(self.settings.max_waiting_mb * 1e6)
        self._courier = Courier(self._routes.addresses, self.settings.timeout_s, max_bytes)

    def send(self, event: api.Event) -> None:
        if isinstance(event, api.Live) and (routed := self._router.push([event.event])):
            assert self._courier
            self._courier.post(event.channel, routed)

    def poll(self) -> None:
        assert self._courier
        transcripts = self._courier.transcripts
        try:
            while transcripts:
                self._write(json.dumps(transcripts[0]))
                transcripts.popleft()
                self._log_fault = None
        except BrokenPipeError:
            raise
        except OSError as error:  # raising would cost the calls that are under way
            self._log_fault = self._cannot_write(error)
            self._close_log()

    def backlog(self) -> api.Backlog:
        assert self._courier
        calls, unwritten = self._courier.backlog(), len(self._courier.transcripts)
        calls = replace(calls, dropped=calls.dropped + self._lost_by_closing)
        if not self._log_fault:
            return replace(calls, moving=calls.moving + unwritten)
        faults = {**calls.faults, "transcripts": self._log_fault}
        return replace(calls, stalled=calls.stalled + unwritten, faults=faults)

    def close(self) -> None:
        if self._courier:
            left = self.backlog()
            self._lost_by_closing = left.moving + left.stalled + left.dropped
            self._courier.close()
            self._courier = None
        self._close_log()

    def _write(self, line: str) -> None:
        self._open_log()
        if self._log:
            self._log.append(line)
        else:
            print(line + "\n", end="", flush=True)

    def _open_log(self) -> None:
        settings = self.settings
        if settings.path != "-" and not self._log:
            path = Path(settings.path).expanduser()
            self._log = RotatingLog(path, round(settings.max_mb * 1e6), settings.backups)

    def _close_log(self) -> None:
        log, self._log = self._log, None
        if log:
            with suppress(OSError):
                log.close()

    def _cannot_write(self, error: OSError) -> str:
        return (
            f"Cannot write {self.settings.path}: {error.strerror}. "
            "Check the folder, its permissions and the free space."
        )
