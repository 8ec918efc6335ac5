"""What a stream says of each transmission, in order: it opens, its audio, decisions, its final."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edgelid.audio.samples import Audio
from edgelid.decision import Decision

_ROUNDING_SAMPLES = 1  # times are counted at the model's rate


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
    """The final one ends the transmission, perhaps before the end of what was `Heard`."""


@dataclass(frozen=True)
class Withdrawn:
    """Discard what has come of this transmission. A stream itself never gives this."""

    transmission: int


StreamEvent = Opened | Heard | Decided


def is_final(event: StreamEvent | Withdrawn) -> bool:
    return isinstance(event, Decided) and event.decision.final


def own_audio(heard: Sequence[Audio], final: Decision) -> Audio:
    """All that was heard, less what a change of language has given to the next transmission."""
    samples, rate_hz = np.concatenate([piece.samples for piece in heard]), heard[0].rate_hz
    length = round(final.end_s * rate_hz) - round(final.start_s * rate_hz)
    return Audio(
        samples[:length] if len(samples) > length + _ROUNDING_SAMPLES else samples, rate_hz
    )
