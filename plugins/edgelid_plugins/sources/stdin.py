"""Raw PCM from a pipe."""

import os
import select
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

from msgspec import Meta

from edgelid import api
from edgelid_plugins.sources import pcm

_PIPE_BYTES = 1 << 16


class StdinSource(api.Source):
    """Headerless PCM on standard input: `stdin:ENCODING[:RATE[:CHANNELS]]`."""

    class Settings(api.Settings):
        format: str = ""
        channels: Annotated[int, Meta(ge=1)] = 1

    settings: Settings
    finite = True

    def __init__(self, settings: Settings) -> None:
        if not settings.format:  # a guessed rate would give wrong answers and no error
            raise api.EdgelidError(
                "Raw audio does not say its format. Write it: stdin:s16le:16000."
            )
        self._raw = api.RawFormat.parse(settings.format)
        if settings.format.count(":") < 2:
            self._raw = replace(self._raw, channels=settings.channels)
        if not 1 <= self._raw.channels <= api.MAX_CHANNELS:
            raise api.EdgelidError(f"Give standard input 1 to {api.MAX_CHANNELS} channels.")
        super().__init__(self.Settings(settings.format, self._raw.channels))

    def open(self) -> None:
        if sys.stdin.isatty():
            raise api.EdgelidError("Standard input is a terminal. Pipe raw audio into it.")

    def chunks(self) -> Iterator[api.Chunk | None]:
        frame_bytes = pcm.SAMPLE_BYTES[self._raw.encoding] * self._raw.channels
        bytes_per_s = frame_bytes * self._raw.rate_hz
        pending, is_empty, read_at_s = b"", True, time.monotonic()
        while True:
            if not select.select([sys.stdin], [], [], 1)[0]:
                yield None
                continue
            if not (data := os.read(sys.stdin.fileno(), _PIPE_BYTES)):
                break
            pending += data
            if whole := len(pending) // frame_bytes * frame_bytes:
                frames, pending = pcm.decode(pending[:whole], self._raw), pending[whole:]
                is_empty = False
                for number, samples in enumerate(frames.T, 1):
                    yield api.Chunk(api.Audio(samples, self._raw.rate_hz), number)
            waited_s, read_at_s = time.monotonic() - read_at_s, time.monotonic()
            # A recording comes faster, and is not slowed.
            if len(data) < 2 * waited_s * bytes_per_s:
                yield None
                time.sleep(min(self.slack_s, _PIPE_BYTES / 2 / bytes_per_s))
        if is_empty:
            raise api.EdgelidError("Standard input held no audio. Check the command that feeds it.")
