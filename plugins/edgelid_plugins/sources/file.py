"""Plays an audio file, or a folder of them, into the engine."""

import itertools
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta

from edgelid import api

Block = tuple[api.Audio, ...]
"""The same stretch of each channel."""

_REALTIME_CHUNK_S = 0.05
_GAP_BETWEEN_FILES_S = 2


class FileSource(api.Source):
    """An audio file, or a folder of them: mixed to mono, or its first `channels` apart."""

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
        path = Path(self.settings.path).expanduser()
        blocks = self._read_folder(path) if path.is_dir() else self._read(path)
        self._blocks = itertools.chain([next(blocks)], blocks)  # so that a bad file fails now

    def chunks(self) -> Iterator[api.Chunk]:
        for block in _paced(self._blocks) if self.live else self._blocks:
            for number, audio in enumerate(block, 1):
                yield api.Chunk(audio, number)

    def _read(self, path: Path) -> Iterator[Block]:
        count = self.settings.channels
        numbers = range(1, count + 1) if count else [None]
        return zip(*(api.read_blocks(path, number) for number in numbers), strict=True)

    def _read_folder(self, folder: Path) -> Iterator[Block]:
        """One bad file does not stop the rest."""
        if not (files := api.find_audio_files(folder)):
            raise api.EdgelidError(
                f"{folder} holds no audio files. Name another folder, or a file."
            )
        errors = []
        block: Block = ()
        for file in files:
            if block:
                yield tuple(_gap(audio.rate_hz) for audio in block)
            try:
                for block in self._read(file):
                    yield block
            except api.EdgelidError as error:
                errors.append(error)
        if errors:
            raise api.EdgelidError(
                f"{len(errors)} of {len(files)} files could not be read. The first: {errors[0]}"
            )


def _gap(rate_hz: int) -> api.Audio:
    """Or the last call in one file and the first in the next would be heard as one."""
    return api.Audio(np.zeros(_GAP_BETWEEN_FILES_S * rate_hz, np.float32), rate_hz)


def _paced(blocks: Iterator[Block]) -> Iterator[Block]:
    due_s = time.monotonic()
    for block in blocks:
        step = round(_REALTIME_CHUNK_S * block[0].rate_hz)
        for start in range(0, len(block[0].samples), step):
            part = tuple(api.Audio(a.samples[start : start + step], a.rate_hz) for a in block)
            due_s += part[0].duration_s
            time.sleep(max(due_s - time.monotonic(), 0))
            yield part
