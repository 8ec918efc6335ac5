"""Sends decisions to a console over a serial line."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from edgelid import api
from edgelid.api import EdgelidError, Event, Fault, Heartbeat, Report, Sink, Started
from edgelid_bridge import DEFAULT_BAUD, MAX_BAUD, MIN_BAUD
from edgelid_plugins.sinks.serial_messages import ConsoleMessages

STATUS_SHARE = 1 / 3
"""The most of the line's time that heartbeats and answers to the console may take."""
_STABLE_NAMES = Path("/dev/serial/by-id")


class SerialSink(Sink):
    """Framed messages to a radio console, on a serial port."""

    wants_levels = False

    class Settings(api.Settings):
        port: str
        baud: Annotated[int, Meta(ge=MIN_BAUD, le=MAX_BAUD)] = DEFAULT_BAUD

    def __init__(self, settings: Settings) -> None:
        from edgelid_bridge.link import Link

        super().__init__(settings)
        self._link = Link(settings.port, settings.baud)
        self._messages = ConsoleMessages()
        self._status_allowed_at_s = 0.0

    @classmethod
    def devices(cls) -> dict[str, str]:
        """Opens no port, as that would pulse RTS and DTR."""
        from serial.tools.list_ports import comports

        stable = {str(link.resolve()): str(link) for link in _STABLE_NAMES.glob("*")}
        return {
            stable.get(port.device, port.device): port.product or port.name
            for port in sorted(comports())
        }

    def open(self) -> None:
        with _port_faults():
            self._link.open()

    def send(self, event: Event) -> None:
        with _port_faults():
            match event:
                case Started():
                    self._link.send(self._messages.hello(event))
                case Report():
                    self._link.send(self._messages.decision(event))
                case Fault():
                    self._link.send(self._messages.fault(event))
                case Heartbeat():
                    self._messages.queue_heartbeats(event)
        # A line that is never idle still owes its status, but not while finals may be waiting.
        if isinstance(event, Heartbeat) or (isinstance(event, Report) and not event.decision.final):
            self.poll()

    def poll(self) -> None:
        """Send one frame of status at most, so that a final never waits behind many."""
        with _port_faults():
            if self._link.status_was_requested():
                self._messages.queue_full_status()
            start_s = time.monotonic()
            if start_s >= self._status_allowed_at_s and (message := self._messages.next_queued()):
                self._link.send(message)
                self._status_allowed_at_s = start_s + (time.monotonic() - start_s) / STATUS_SHARE

    def close(self) -> None:
        self._link.close()


@contextmanager
def _port_faults() -> Iterator[None]:
    from edgelid_bridge.port import PortError

    try:
        yield
    except PortError as error:
        raise EdgelidError(str(error)) from None
