"""A sound card's input, through PortAudio."""

import json
import select
import subprocess
import sys
from collections.abc import Iterator
from typing import Annotated, Any

import numpy as np
from msgspec import Meta

from edgelid import api
from edgelid_plugins.sources import capture

_START_S = 10.0


class MicSource(api.Source):
    """A sound card, named by any part of its name, at the card's own rate."""

    class Settings(api.Settings):
        device: str | int = ""
        channels: Annotated[int, Meta(ge=1)] = 1

    settings: Settings
    max_flat_s = 10.0  # a working converter always has some noise
    _capture: "_Capture | None" = None

    @classmethod
    def devices(cls) -> dict[str, str]:
        lister = _Capture()
        try:
            return lister.answer()["devices"]
        finally:
            lister.end()

    def open(self) -> None:
        self._capture = _Capture(str(self.settings.device), str(self.settings.channels))
        self._format = self._capture.answer()

    def chunks(self) -> Iterator[api.Chunk]:
        assert self._capture is not None
        rate_hz, channels = self._format["rate_hz"], self.settings.channels
        while True:
            block = self._capture.read(
                1 + 4 * channels * self._format["frames"], 2 * capture.STALL_S
            )
            loss = "input overflow" if block[0] else None
            frames = np.frombuffer(block[1:], np.float32).reshape(-1, channels)
            for number, samples in enumerate(frames.T, 1):
                yield api.Chunk(api.Audio(samples, rate_hz), number, loss=loss)

    def close(self) -> None:
        if self._capture:
            self._capture.end()


class _Capture:
    def __init__(self, *arguments: str) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", capture.__file__, *arguments],
            bufsize=0,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # ALSA chatters about every device that it probes
            start_new_session=True,  # Ctrl-C is for the engine, which then ends this
        )
        assert self._process.stdout is not None
        self._output = self._process.stdout

    def answer(self) -> dict[str, Any]:
        line = b""
        while not line.endswith(b"\n"):
            line += self.read(1, _START_S)
        if "error" in (answer := json.loads(line)):
            raise api.EdgelidError(answer["error"])
        return answer

    def read(self, size: int, timeout_s: float) -> bytes:
        data = b""
        while len(data) < size:
            is_ready = select.select([self._output], [], [], timeout_s)[0]
            if not (is_ready and (more := self._output.read(size - len(data)))):
                raise api.EdgelidError("The audio input does not answer. Check its cable.")
            data += more
        return data

    def end(self) -> None:
        self._process.kill()
        self._output.close()
        self._process.wait()
