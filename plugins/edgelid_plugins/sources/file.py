"""Plays an audio file into the engine."""

import itertools
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

from msgspec import Meta

from edgelid import api

_REALTIME_CHUNK_S = 0.05


class FileSource(api.Source):
    """An audio file: mixed to mono, or its first `channels` apart."""

    class Settings(api.Settings):
        path: str
        realtime: bool = False
        channels: Annotated[int, Meta(ge=1)] | None = None

    settings: Settings
    finite = True

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.live = settings.realtime

    def open(self) -> None:
        path, count = Path(self.settings.path).expanduser(), self.settings.channels
        numbers = range(1, count + 1) if count else [None]
        blocks = zip(*(api.read_blocks(path, number) for number in numbers), strict=True)
        self._blocks = itertools.chain([next(blocks)], blocks)  # so that a bad file fails now

    def chunks(self) -> Iterator[api.Chunk]:
        for block in _paced(self._blocks) if self.live else self._blocks:
            for number, audio in enumerate(block, 1):
                yield api.Chunk(audio, number)


def _paced(blocks: Iterator[tuple[api.Audio, ...]]) -> Iterator[tuple[api.Audio, ...]]:
    due_s = time.monotonic()
    for block in blocks:
        step = round(_REALTIME_CHUNK_S * block[0].rate_hz)
        for start in range(0, len(block[0].samples), step):
            part = tuple(api.Audio(a.samples[start : start + step], a.rate_hz) for a in block)
            due_s += part[0].duration_s
            time.sleep(max(due_s - time.monotonic(), 0))
            yield part
