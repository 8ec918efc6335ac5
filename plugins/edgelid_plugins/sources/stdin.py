"""Raw PCM from a pipe."""

import sys
import time
from collections.abc import Generator, Iterator
from contextlib import closing
from dataclasses import replace
from typing import Annotated

import numpy as np
from msgspec import Meta

from edgelid import api
from edgelid_plugins.sources import pcm
from edgelid_plugins.sources.pauses import END_AFTER_S, LONGEST_CALL_S, Playout, no_carrier
from edgelid_plugins.sources.pipe_reader import PipeReader

_TICK_S = 1.0
_HELD_S = 1.3  # twice an idle channel's rest
_STALL_S = 2.0  # a writer that never pauses may be waiting for its network

_Waiting = Generator[api.Chunk | None, None, bytes]
"""Tells the engine how the wait goes, and returns the bytes that end it."""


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
        self._playout, self._unbroken_s = Playout(), 0.0
        self._has_paused = self._is_continuous = False
        frame_bytes = pcm.SAMPLE_BYTES[self._raw.encoding] * self._raw.channels
        bytes_per_s = frame_bytes * self._raw.rate_hz
        pending, is_empty, read_at_s = b"", True, time.monotonic()
        with closing(PipeReader(sys.stdin.fileno(), round(_HELD_S * bytes_per_s))) as pipe:
            while data := (yield from self._wait_for(pipe, is_empty)):
                waited_s, read_at_s = time.monotonic() - read_at_s, time.monotonic()
                self._playout.add(len(data) / bytes_per_s, read_at_s)
                self._unbroken_s += len(data) / bytes_per_s
                pending += data
                if whole := len(pending) // frame_bytes * frame_bytes:
                    frames, pending = pcm.decode(pending[:whole], self._raw), pending[whole:]
                    is_empty = False
                    yield from self._chunks_of(frames)
                # A recording comes faster, and is not slowed.
                if len(data) < 2 * waited_s * bytes_per_s:
                    yield None
                    self._rest(pipe.capacity_bytes / 2 / bytes_per_s)
        if is_empty:
            raise api.EdgelidError("Standard input held no audio. Check the command that feeds it.")

    def _rest(self, most_s: float) -> None:
        # A writer with a squelch would not be sending an idle channel's sound.
        sends_idle_sound = self.slack_s > 0 and not self._has_paused
        self._is_continuous |= sends_idle_sound or self._unbroken_s > LONGEST_CALL_S
        if self._is_continuous and self.slack_s:
            time.sleep(min(self.slack_s, most_s))

    def _wait_for(self, pipe: PipeReader, is_first: bool) -> _Waiting:
        patience_s = _STALL_S if self._is_continuous else END_AFTER_S
        told_at_s = max(self._playout.ends_at_s, time.monotonic())
        while is_first or (left_s := told_at_s + patience_s - time.monotonic()) > 0:
            if (data := pipe.read(_TICK_S if is_first else min(left_s, _TICK_S))) is not None:
                return data
            yield from self._chunks_of(np.zeros((0, self._raw.channels), np.float32))
        return (yield from self._sit_out_pause(pipe, told_at_s))

    def _sit_out_pause(self, pipe: PipeReader, told_at_s: float) -> _Waiting:
        data = None
        while True:
            now_s = time.monotonic()
            for number in range(1, self._raw.channels + 1):
                yield no_carrier(now_s - told_at_s, self._raw.rate_hz, channel=number)
            if data is not None:
                break
            # A writer that never pauses has stalled, and its channels are left to go deaf.
            while (data := pipe.read(_TICK_S)) is None and self._is_continuous:
                yield None
            told_at_s = now_s
        self._has_paused, self._is_continuous, self._unbroken_s = True, False, 0.0
        return data

    def _chunks_of(self, frames: api.Samples) -> Iterator[api.Chunk]:
        for number, samples in enumerate(frames.T, 1):
            yield api.Chunk(api.Audio(samples, self._raw.rate_hz), number)
