"""Runs `capture` in a process of its own, and reads what it says."""

import json
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any

from edgelid import api
from edgelid_plugins.sources import capture
from edgelid_plugins.sources.sound_cards import IN_USE, SEE_DEVICES, Device

_START_S = 10.0
_STALL_S = 3.0
_PIPE_BYTES = 1 << 20  # some seconds of audio, for when the engine is behind
_NO_ANSWER = "The audio input does not answer. Check its cable."


class Recorder:
    def __init__(self) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", capture.__file__],
            pipesize=_PIPE_BYTES,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # ALSA chatters about every device that it probes
            start_new_session=True,  # the terminal's signals are for the engine
        )
        assert self._process.stdin is not None and self._process.stdout is not None
        self._orders, self._output = self._process.stdin, self._process.stdout
        self._rest_s = 0.0
        self._lock, self._has_ended = threading.Lock(), threading.Event()
        self._deadline_s: float | None = None
        threading.Thread(target=self._end_if_overdue, name="recorder watch", daemon=True).start()

    def devices(self) -> list[Device]:
        """Call this first, and once."""
        return [Device(**each) for each in self._answer()["devices"]]

    def start(self, index: int, device: Device, channels: int) -> None:
        # Many USB devices refuse any rate but their own.
        self._order({"index": index, "channels": channels, "rate_hz": round(device.rate_hz)})
        if answer := self._answer():
            remedy = f"It may be in use. {IN_USE}" if answer["is_in_use"] else SEE_DEVICES
            raise api.EdgelidError(
                f"Cannot record from the audio input {device.name!r}: {answer['refusal']}. {remedy}"
            )

    def next_block(self) -> tuple[bool, bytes]:
        """Whether audio was lost before it, and its samples."""
        self._expect_within(_STALL_S)
        overflowed, size = capture.HEADER.unpack(self._read(capture.HEADER.size))
        block = self._read(size)
        self._expect_within(None)
        return overflowed, block

    def rest_between_blocks(self, rest_s: float) -> None:
        if rest_s != self._rest_s:
            self._rest_s = rest_s
            self._order(rest_s)

    def close(self) -> None:
        self._has_ended.set()
        self._process.kill()
        with suppress(OSError):  # an order that it never took
            self._orders.close()
        self._output.close()
        self._process.wait()

    def _order(self, order: object) -> None:
        with suppress(OSError):  # the next read reports it
            self._orders.write(json.dumps(order).encode() + b"\n")
            self._orders.flush()

    def _answer(self) -> dict[str, Any]:
        self._expect_within(_START_S)
        if not (line := self._output.readline()).endswith(b"\n"):
            raise api.EdgelidError(_NO_ANSWER)
        self._expect_within(None)
        if "error" in (answer := json.loads(line)):
            raise api.EdgelidError(answer["error"])
        return answer

    def _read(self, size: int) -> bytes:
        if len(data := self._output.read(size)) < size:
            raise api.EdgelidError(_NO_ANSWER)
        return data

    def _expect_within(self, limit_s: float | None) -> None:
        with self._lock:
            self._deadline_s = limit_s and time.monotonic() + limit_s

    def _end_if_overdue(self) -> None:
        """Killing the process ends a read of its pipe, on any system."""
        left_s = _STALL_S
        while not self._has_ended.wait(min(left_s, _STALL_S)):
            with self._lock:
                left_s = self._deadline_s - time.monotonic() if self._deadline_s else _STALL_S
            if left_s <= 0:
                self._process.kill()
                return
