"""Records from one sound card onto standard output. The `mic` source runs this as a program.

PortAudio lists the devices only once, cannot list them again without closing every stream, and
may hang for good when one is unplugged. A process for each card has none of those troubles.

The output is a JSON line, then blocks: an overflow flag in a byte, and interleaved float32.
"""

import json
import os
import queue
import sys
from typing import Any

BLOCK_S = 0.08
STALL_S = 2.0
_MAX_BLOCKS = 25
_SEE_DEVICES = "Run `edgelid devices` to see the inputs."


def _reply(**answer: Any) -> None:
    print(json.dumps(answer), flush=True)


def _list_inputs(sounddevice: Any) -> None:
    inputs = [device for device in sounddevice.query_devices() if device["max_input_channels"]]
    about = "up to {max_input_channels} channels at {default_samplerate:g} Hz"
    _reply(devices={device["name"]: about.format(**device) for device in inputs})


def _record(sounddevice: Any, wanted: str, channels: int) -> None:
    blocks = queue.SimpleQueue[bytes]()
    overflowed = False

    def on_block(data: Any, _frames: int, _time: Any, status: Any) -> None:
        nonlocal overflowed
        if blocks.qsize() >= _MAX_BLOCKS:
            overflowed = True
        else:
            blocks.put(bytes([overflowed or status.input_overflow]) + bytes(data))
            overflowed = False

    label = f"audio input {wanted!r}" if wanted else "default audio input"
    try:
        device = sounddevice.query_devices(
            int(wanted) if wanted.isdecimal() else wanted or None, "input"
        )
    except (ValueError, sounddevice.PortAudioError) as error:
        cause = "There is more than one" if "Multiple" in str(error) else "There is no"
        return _reply(error=f"{cause} {label}. {_SEE_DEVICES}")
    rate_hz = round(device["default_samplerate"])  # many USB devices refuse any other
    frames = round(BLOCK_S * rate_hz)
    try:
        stream = sounddevice.RawInputStream(
            rate_hz, frames, device["index"], channels, "float32", BLOCK_S, callback=on_block
        )
        stream.start()
    except sounddevice.PortAudioError as error:
        return _reply(error=f"Cannot record from the {label}: {error.args[0]}. {_SEE_DEVICES}")
    _reply(rate_hz=rate_hz, frames=frames)
    while True:
        sys.stdout.buffer.write(blocks.get(timeout=STALL_S))
        sys.stdout.buffer.flush()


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
