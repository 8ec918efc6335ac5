"""Records from one sound card onto standard output. The `mic` source runs this as a program.

PortAudio lists the devices only once, cannot list them again without closing every stream, and
may hang for good when one is unplugged. A process for each card has none of those troubles.

The output is a JSON line, then blocks: a `HEADER`, and interleaved float32. Each byte on standard
input says how long to rest between blocks, in hundredths of a second.
"""

import ctypes
import json
import os
import select
import signal
import struct
import sys
import time
from contextlib import suppress
from typing import Any

HEADER = struct.Struct("?I")
"""Whether audio was lost before this block, and its length in bytes."""
STALL_S = 2
_BLOCK_S = 0.05
_BUFFERED_BLOCKS = 32
_SEE_DEVICES = "Run `edgelid devices` to see the inputs."


def _reply(**answer: Any) -> None:
    print(json.dumps(answer), flush=True)


def _list_inputs(sounddevice: Any) -> None:
    inputs = [device for device in sounddevice.query_devices() if device["max_input_channels"]]
    about = "up to {max_input_channels} channels at {default_samplerate:g} Hz"
    _reply(devices={device["name"]: about.format(**device) for device in inputs})


def _record(sounddevice: Any, wanted: str, channels: int) -> None:
    label = f"audio input {wanted!r}" if wanted else "default audio input"
    try:
        device = sounddevice.query_devices(
            int(wanted) if wanted.isdecimal() else wanted or None, "input"
        )
    except (ValueError, sounddevice.PortAudioError) as error:
        cause = "There is more than one" if "Multiple" in str(error) else "There is no"
        return _reply(error=f"{cause} {label}. {_SEE_DEVICES}")
    rate_hz = round(device["default_samplerate"])  # many USB devices refuse any other
    frames, buffer_s = round(_BLOCK_S * rate_hz), (_BUFFERED_BLOCKS - 1) * _BLOCK_S
    # On ALSA, PortAudio would hand a long buffer over in four parts, and so a quarter second late.
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libportaudio.so.2").PaAlsa_SetNumPeriods(_BUFFERED_BLOCKS)
    try:
        stream = sounddevice.RawInputStream(
            rate_hz, frames, device["index"], channels, "float32", buffer_s
        )
        stream.start()
    except sounddevice.PortAudioError as error:
        return _reply(error=f"Cannot record from the {label}: {error.args[0]}. {_SEE_DEVICES}")
    _reply(rate_hz=rate_hz)
    return _relay(stream)


def _relay(stream: Any) -> None:
    rest_s, read_at_s = 0.0, time.monotonic()
    while True:
        if select.select([sys.stdin], [], [], rest_s)[0]:
            if not (orders := os.read(sys.stdin.fileno(), 256)):
                return
            rest_s = min(orders[-1] / 100, stream.latency / 2)  # some cards have a short buffer
        # A sound server does not say when its buffer ran over.
        is_overdue = time.monotonic() - read_at_s > stream.latency
        signal.alarm(STALL_S)  # which ends this process, wherever it has hung
        data, overflowed = stream.read(max(stream.blocksize, stream.read_available))
        signal.alarm(0)
        read_at_s = time.monotonic()
        os.writev(sys.stdout.fileno(), [HEADER.pack(overflowed or is_overdue, len(data)), data])


def _main(arguments: list[str]) -> None:
    try:
        import sounddevice
    except OSError:
        return _reply(error="PortAudio is missing. Install it: sudo apt install libportaudio2")
    if arguments:
        return _record(sounddevice, arguments[0], int(arguments[1]))
    return _list_inputs(sounddevice)


if __name__ == "__main__":
    try:
        _main(sys.argv[1:])
    finally:
        os._exit(0)  # closing PortAudio may hang
