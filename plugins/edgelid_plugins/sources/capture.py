"""Records from one sound card onto standard output. The `mic` source runs this as a program.

PortAudio lists the devices only once, cannot list them again without closing every stream, and
may hang for good when one is unplugged. A process for each card has none of those troubles.

It writes a JSON line with the devices, reads one with the choice, and answers that with another.
Then it writes blocks: a `HEADER`, and interleaved float32. Each further line on standard input
says for how many seconds to rest between blocks.
"""

import ctypes
import json
import os
import signal
import struct
import sys
import threading
import time
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

HEADER = struct.Struct("?I")
"""Whether audio was lost before this block, and its length in bytes."""
_BLOCK_S = 0.05
_BUFFERED_BLOCKS = 32
_DEVICE_UNAVAILABLE = -9985


def _reply(**answer: Any) -> None:
    print(json.dumps(answer), flush=True)


def _take_orders(orders: SimpleQueue[Any]) -> None:
    for line in sys.stdin:
        orders.put(json.loads(line))
    os._exit(0)  # the engine has gone, and the card may have hung


def _devices(sounddevice: Any) -> list[dict[str, Any]]:
    return [
        {
            "name": device["name"],
            "channels": device["max_input_channels"],
            "rate_hz": device["default_samplerate"],
            "is_preferred": device["hostapi"] == sounddevice.default.hostapi,
            "is_default": device["index"] == sounddevice.default.device["input"],
        }
        for device in sounddevice.query_devices()
    ]


def _start(sounddevice: Any, index: int, channels: int, rate_hz: int) -> Any:
    frames, buffer_s = round(_BLOCK_S * rate_hz), (_BUFFERED_BLOCKS - 1) * _BLOCK_S
    # On ALSA, PortAudio would hand a long buffer over in four parts, and so a quarter second late.
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libportaudio.so.2").PaAlsa_SetNumPeriods(_BUFFERED_BLOCKS)
    stream = sounddevice.RawInputStream(rate_hz, frames, index, channels, "float32", buffer_s)
    stream.start()
    return stream


def _relay(stream: Any, orders: SimpleQueue[Any]) -> None:
    rest_s, read_at_s = 0.0, time.monotonic()
    while True:
        with suppress(Empty):  # some cards have a short buffer
            rest_s = min(orders.get(timeout=rest_s), stream.latency / 2)
        # A sound server does not say when its buffer ran over.
        is_overdue = time.monotonic() - read_at_s > stream.latency
        data, overflowed = stream.read(max(stream.blocksize, stream.read_available))
        read_at_s = time.monotonic()
        sys.stdout.buffer.write(b"".join([HEADER.pack(overflowed or is_overdue, len(data)), data]))
        sys.stdout.buffer.flush()


def _main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the engine, which then ends this
    try:
        import sounddevice
    except OSError:
        return _reply(error="PortAudio is missing. Install it: sudo apt install libportaudio2")
    orders = SimpleQueue[Any]()
    threading.Thread(target=_take_orders, args=[orders], daemon=True).start()
    _reply(devices=_devices(sounddevice))
    try:
        stream = _start(sounddevice, **orders.get())
    except sounddevice.PortAudioError as error:
        return _reply(refusal=error.args[0], is_in_use=_DEVICE_UNAVAILABLE in error.args)
    _reply()
    return _relay(stream, orders)


if __name__ == "__main__":
    try:
        _main()
    finally:
        os._exit(0)  # closing PortAudio may hang
