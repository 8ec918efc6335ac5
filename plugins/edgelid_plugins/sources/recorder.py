"""Runs `capture` in a process of its own, and reads what it says."""

import json
import select
import subprocess
import sys
from contextlib import suppress
from typing import Any

from edgelid import api
from edgelid_plugins.sources import capture

_START_S = 10.0
_PIPE_BYTES = 1 << 20  # some seconds of audio, for when the engine is behind


class Recorder:
    def __init__(self, *arguments: str) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", capture.__file__, *arguments],
            bufsize=0,
            pipesize=_PIPE_BYTES,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # ALSA chatters about every device that it probes
            start_new_session=True,  # Ctrl-C is for the engine, which then ends this
        )
        assert self._process.stdin is not None and self._process.stdout is not None
        self._orders, self._output = self._process.stdin, self._process.stdout
        self._rest_s = 0.0

    def answer(self) -> dict[str, Any]:
        line = b""
        while not line.endswith(b"\n"):
            line += self._read(1, _START_S)
        if "error" in (answer := json.loads(line)):
            raise api.EdgelidError(answer["error"])
        return answer

    def next_block(self) -> tuple[bool, bytes]:
        """Whether audio was lost before it, and its samples."""
        overflowed, size = capture.HEADER.unpack(self._read(capture.HEADER.size))
        return overflowed, self._read(size)

    def rest_between_blocks(self, rest_s: float) -> None:
        if rest_s != self._rest_s:
            self._rest_s = rest_s
            with suppress(BrokenPipeError):  # the next read reports it
                self._orders.write(bytes([round(100 * rest_s)]))

    def end(self) -> None:
        self._process.kill()
        self._orders.close()
        self._output.close()
        self._process.wait()

    def _read(self, size: int, timeout_s: float = 2 * capture.STALL_S) -> bytes:
        data = b""
        while len(data) < size:
            is_ready = select.select([self._output], [], [], timeout_s)[0]
            if not (is_ready and (more := self._output.read(size - len(data)))):
                raise api.EdgelidError("The audio input does not answer. Check its cable.")
            data += more
        return data
