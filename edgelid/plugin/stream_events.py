"""What a stream says of each transmission, in order: it opens, its audio, decisions, its final."""

from dataclasses import dataclass

from edgelid.audio.samples import Audio
from edgelid.decision import Decision


@dataclass(frozen=True)
class Opened:
    transmission: int
    """Counts up from 1."""
    start_s: float


@dataclass(frozen=True)
class Heard:
    """The next piece of a transmission, at the rate that the stream is fed."""

    transmission: int
    audio: Audio


@dataclass(frozen=True)
class Decided:
    transmission: int
    decision: Decision
    """The final one ends the transmission."""


StreamEvent = Opened | Heard | Decided
