"""Turns events into messages, and remembers what a console may need to be told again."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial

from edgelid.api import Fault, Heartbeat, Report, Started
from edgelid_bridge.messages import (
    MAX_CHANNEL_BYTES,
    MAX_COMPONENT_BYTES,
    MAX_FAULT_BYTES,
    MAX_LANGUAGE_BYTES,
    MAX_LANGUAGES,
    Message,
    Outcome,
    fitted,
)


@dataclass
class _Channel:
    name: str
    index: int
    state: str = "unknown"
    last_final: Report | None = None

    def note_final(self, report: Report) -> None:
        if not self.last_final or report.transmission > self.last_final.transmission:
            self.last_final = report


class ConsoleMessages:
    def __init__(self) -> None:
        self._channels: dict[str, _Channel] = {}
        self._languages: tuple[str, ...] = ()
        self._faults: dict[str, Fault] = {}
        self._dropped = self._shed = 0
        # Each subject waits once, and is put into words only when its turn comes.
        self._due: dict[Hashable, Callable[[], Message]] = {}

    def hello(self, started: Started) -> Message:
        self._languages = started.languages
        for name in started.channels:
            self._channel(name)
        return self._hello()

    def decision(self, report: Report) -> Message:
        channel = self._channel(report.channel)
        if report.decision.final:
            channel.note_final(report)
        return {
            "type": "decision",
            "channel": channel.name,
            "index": channel.index,
            "final": report.decision.final,
            "late": report.late,
            **_outcome(report),  # type: ignore[typeddict-item]  # Message extends Outcome
        }

    def fault(self, fault: Fault) -> Message:
        self._due.pop(("fault", fault.component), None)
        if fault.cleared:
            self._faults.pop(fault.component, None)
        else:
            self._faults[fault.component] = fault
        return _fault(fault)

    def queue_heartbeats(self, heartbeat: Heartbeat) -> None:
        self._dropped, self._shed = heartbeat.dropped, heartbeat.shed
        for health in heartbeat.channels:
            channel = self._channel(health.channel)
            channel.state = health.state
            if health.last_final:
                channel.note_final(health.last_final)
        self._queue_channels()

    def queue_full_status(self) -> None:
        self._due["hello"] = self._hello
        for component, fault in self._faults.items():
            self._due["fault", component] = partial(_fault, fault)
        self._queue_channels()

    def next_queued(self) -> Message | None:
        return self._due.pop(next(iter(self._due)))() if self._due else None

    def _queue_channels(self) -> None:
        for channel in self._channels.values():
            self._due[channel.index] = partial(self._heartbeat, channel)

    def _channel(self, name: str) -> _Channel:
        if name not in self._channels:
            self._channels[name] = _Channel(
                fitted(name, MAX_CHANNEL_BYTES), len(self._channels) + 1
            )
        return self._channels[name]

    def _hello(self) -> Message:
        listed = self._languages[:MAX_LANGUAGES]
        return {
            "type": "hello",
            "channel_count": len(self._channels),
            "language_count": len(self._languages),
            "languages": [fitted(language, MAX_LANGUAGE_BYTES) for language in listed],
        }

    def _heartbeat(self, channel: _Channel) -> Message:
        return {
            "type": "heartbeat",
            "channel": channel.name,
            "index": channel.index,
            "state": channel.state,
            "faults": len(self._faults),
            "dropped": self._dropped,
            "shed": self._shed,
            "last_final": _outcome(channel.last_final) if channel.last_final else None,
        }


def _outcome(report: Report) -> Outcome:
    decision = report.decision
    return {
        "transmission": report.transmission,
        "time_ms": max(0, round(report.unix_time_s * 1000)),
        "status": decision.status.value,
        "language": decision.language and fitted(decision.language, MAX_LANGUAGE_BYTES),
        "confidence": round(float(decision.confidence), 4),
    }


def _fault(fault: Fault) -> Message:
    return {
        "type": "fault",
        "component": fitted(fault.component, MAX_COMPONENT_BYTES),
        "message": fitted(fault.message, MAX_FAULT_BYTES),
        "cleared": fault.cleared,
    }
