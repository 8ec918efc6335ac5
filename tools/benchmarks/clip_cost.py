"""CPU time from samples to decision, for systems that take turns on the same clips."""

import statistics
import time
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from edgelid import Decision, Engine
from edgelid.audio.samples import Samples

_LIVE_BLOCK_S = 0.02
_TURN_CLIPS = 10  # short turns, so that a change in the machine's load falls on all alike


def mean_cpu_ms(
    systems: Mapping[str, Callable[[Samples], object]], clips: Sequence[Samples]
) -> dict[str, float]:
    spent_ms: dict[str, list[float]] = {name: [] for name in systems}
    for first in range(0, len(clips), _TURN_CLIPS):
        for name, identify in systems.items():
            identify(clips[first])  # loading, and a cache that the last system emptied
            for samples in clips[first : first + _TURN_CLIPS]:
                started_s = time.process_time()
                identify(samples)
                spent_ms[name].append(1000 * (time.process_time() - started_s))
    return {name: statistics.fmean(times_ms) for name, times_ms in spent_ms.items()}


def heard_live(engine: Engine, rate_hz: int, samples: Samples) -> list[Decision]:
    """Every decision on one transmission, fed 20 ms at a time with the squelch open."""
    stream, step = engine.stream(rate_hz), round(_LIVE_BLOCK_S * rate_hz)
    blocks = np.split(samples, range(step, len(samples), step))
    return [*(each for block in blocks for each in stream.feed(block, True)), *stream.close()]
