"""What a running engine tells its sinks, and what they tell it."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from edgelid.audio.samples import Audio
from edgelid.decision import Decision
from edgelid.plugin.stream_events import StreamEvent, Withdrawn


@dataclass(frozen=True)
class Started:
    """The first event, and the first again after a sink was reopened."""

    channels: tuple[str, ...]
    languages: tuple[str, ...]
    """Those that any channel may answer."""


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
class Live:
    """The next event of a channel's stream, only for sinks that ask for live audio.

    A transmission comes whole and in order, or ends in `Withdrawn` in place of its final.
    """

    channel: str
    event: StreamEvent | Withdrawn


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


Event = Started | Report | Live | Level | Heartbeat | Fault


@dataclass(frozen=True)
class Backlog:
    """The finished transmissions that a sink has taken and not delivered."""

    moving: int = 0
    """On their way. A file, and the end of a run, wait for these."""
    stalled: int = 0
    """Waiting for a fault to heal."""
    dropped: int = 0
    """Given up since the start."""
    faults: Mapping[str, str] = field(default_factory=dict)
    """What is wrong at the moment, by the part that has failed."""
