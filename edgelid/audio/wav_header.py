"""What FFmpeg would get wrong about a WAV, without a word."""

import io
import re
from dataclasses import dataclass
from typing import IO, Literal

_FIRST_CHUNK_BYTE = 12
_MAX_CHUNKS_BEFORE_DATA = 100
_CHUNK_NAME = re.compile(rb"(?!RIFF)[\w ]{4}")
_STRAY_BYTES = 256  # padding, or an old-style tag
_MISTAKEN_ENCODINGS = {0x38: "NMS ADPCM", 0x40: "G.721"}


@dataclass(frozen=True)
class WavHeader:
    is_big_endian: bool = False
    mistaken_encoding: str | None = None
    """The name of an encoding that FFmpeg takes for another."""
    is_too_short: bool = False
    """Audio follows the stated end, as when a recorder dies before it writes the length."""


def read_wav_header(file: IO[bytes]) -> WavHeader:
    """The defaults, for any other kind of file."""
    file.seek(0)
    if (signature := file.read(4)) not in (b"RIFF", b"RIFX", b"RF64", b"BW64"):
        return WavHeader()
    order: Literal["big", "little"] = "big" if signature == b"RIFX" else "little"
    position, long_size, encoding = _FIRST_CHUNK_BYTE, 0, None
    for _ in range(_MAX_CHUNKS_BEFORE_DATA):
        file.seek(position)
        name, size = file.read(4), int.from_bytes(file.read(4), order)
        if name == b"fmt ":
            encoding = _MISTAKEN_ENCODINGS.get(int.from_bytes(file.read(2), order))
        elif name == b"ds64":  # where RF64 keeps the length
            long_size = int.from_bytes(file.read(16)[8:], order)
        elif name == b"data" and size == 0xFFFFFFFF:
            size = long_size
        position += 8 + size + size % 2
        if name == b"data":
            return WavHeader(order == "big", encoding, _is_audio_at(file, position, order))
    return WavHeader(order == "big", encoding)


def _is_audio_at(file: IO[bytes], position: int, order: Literal["big", "little"]) -> bool:
    """Rather than tags, padding or nothing."""
    bytes_left = file.seek(0, io.SEEK_END) - position
    if bytes_left <= _STRAY_BYTES:
        return False
    file.seek(position)
    name, size = file.read(4), int.from_bytes(file.read(4), order)
    if name.startswith(b"ID3") or (_CHUNK_NAME.fullmatch(name) and size < bytes_left):
        return False
    return any(part.strip(b"\0") for part in iter(lambda: file.read(1 << 16), b""))
