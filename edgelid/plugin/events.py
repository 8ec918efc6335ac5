"""What a running engine tells its sinks."""

import time
from dataclasses import dataclass, field
from typing import Any, Literal

from edgelid.audio.samples import Audio
from edgelid.decision import Decision


@dataclass(frozen=True)
class Started:
    """The first event, and the first again after a sink was reopened."""

    channels: tuple[str, ...]
    languages: tuple[str, ...]


@dataclass(frozen=True)
class Report:
    channel: str
    transmission: int
    """Counts up from 1 across all channels. A transmission's decisions share it."""
    unix_time_s: float
    decision: Decision
    late: bool = False
    """True if the report waited out a sink's outage."""
    audio: Audio | None = None
    """A final's audio, only for sinks that ask for it."""

    def to_json(self) -> dict[str, Any]:
        origin = {"channel": self.channel, "transmission": self.transmission}
        when = {"unix_time_s": round(self.unix_time_s, 3), "late": self.late}
        return {**origin, **when, **self.decision.to_json()}


@dataclass(frozen=True)
class Level:
    channel: str
    dbfs: float


@dataclass(frozen=True)
class ChannelHealth:
    channel: str
    state: Literal["ok", "deaf"]
    last_final: Report | None


@dataclass(frozen=True)
class Heartbeat:
    channels: tuple[ChannelHealth, ...]
    dropped: int
    """Finals that this sink has lost since the start."""
    shed: int = 0
    """Provisional decisions that this sink was too slow for."""


@dataclass(frozen=True)
class Fault:
    component: str
    message: str
    cleared: bool = False
    unix_time_s: float = field(default_factory=time.time, compare=False)


Event = Started | Report | Level | Heartbeat | Fault
