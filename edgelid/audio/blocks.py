"""Gathers a decoder's frames, which are of any length, into seconds."""

import itertools
import math
from collections.abc import Iterable, Iterator
from typing import Any

import av
from numpy.typing import NDArray

from edgelid.audio.samples import check_channels, check_rate
from edgelid.audio.timeline import TimedFrame

Block = tuple[NDArray[Any], int]
"""Up to a second, shaped (frames, channels), and its rate."""


def blocks_between(
    frames: Iterable[TimedFrame], start_s: float, end_s: float | None
) -> Iterator[Block]:
    stop_s = math.inf if end_s is None else end_s
    frames = itertools.dropwhile(lambda timed: _end_s(*timed) <= start_s, frames)
    frames = itertools.takewhile(lambda timed: timed[0] < stop_s, frames)
    # Joined files need not agree in rate or channels.
    for (rate_hz, channels, _), alike in itertools.groupby(frames, _shape):
        check_rate(rate_hz)
        check_channels(channels)
        first = next(alike)
        unwanted = max(round((start_s - first[0]) * rate_hz), 0)
        wanted = math.inf if end_s is None else round((end_s - first[0]) * rate_hz) - unwanted
        for second in _seconds(itertools.chain([first], alike), unwanted):
            array = second.to_ndarray()
            array = array.T if second.format.is_planar else array.reshape(-1, channels)
            if wanted > 0:
                yield array[: int(min(wanted, rate_hz))], rate_hz
            wanted -= len(array)


def _seconds(frames: Iterable[TimedFrame], unwanted: int) -> Iterator[av.AudioFrame]:
    """Without the first `unwanted` samples, which lie in the first frame."""
    queue = av.AudioFifo()
    for _, frame in frames:
        frame.pts = None  # or the queue would insist that none is missing
        queue.write(frame)
        if unwanted:
            queue.read(unwanted)
            unwanted = 0
        while second := queue.read(frame.sample_rate):
            yield second
    if rest := queue.read():
        yield rest


def _end_s(start_s: float, frame: av.AudioFrame) -> float:
    return start_s + frame.samples / frame.sample_rate


def _shape(timed: TimedFrame) -> tuple[int, int, tuple[str, str]]:
    frame, layout = timed[1], timed[1].layout
    return frame.sample_rate, layout.nb_channels, (frame.format.name, layout.name)
