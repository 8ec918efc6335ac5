"""A frame is 0x00, COBS(msgpack map + CRC-32 of that map, little-endian), 0x00."""

import zlib
from enum import StrEnum

import msgpack
import msgspec
from cobs import cobs

from edgelid_bridge.messages import VERSION, Message

DELIMITER = b"\0"
MAX_MAP_BYTES = 250
_CRC_BYTES = 4
_MAX_STUFFED_BYTES = MAX_MAP_BYTES + _CRC_BYTES + 1


class Damage(StrEnum):
    """Why a frame was refused."""

    TOO_LONG = "too_long"
    BAD_COBS = "bad_cobs"
    BAD_CRC = "bad_crc"
    BAD_MAP = "bad_map"
    BAD_VERSION = "bad_version"


def encode_frame(message: Message) -> bytes:
    packed = msgpack.packb(message, use_single_float=True)
    if len(packed) > MAX_MAP_BYTES:
        raise ValueError(f"The map has {len(packed)} bytes, and a frame holds {MAX_MAP_BYTES}.")
    return DELIMITER + cobs.encode(packed + _crc(packed)) + DELIMITER


class FrameReader:
    """Finds the messages in a stream of bytes, however it is cut up or damaged."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, data: bytes) -> list[Message | Damage]:
        *finished, unfinished = (self._unfinished + data).split(DELIMITER)
        self._unfinished = unfinished[: _MAX_STUFFED_BYTES + 1]  # enough to know it is too long
        return [_decode(stuffed) for stuffed in finished if stuffed]


def _decode(stuffed: bytes) -> Message | Damage:
    if len(stuffed) > _MAX_STUFFED_BYTES:
        return Damage.TOO_LONG
    try:
        body = cobs.decode(stuffed)
    except cobs.DecodeError:
        return Damage.BAD_COBS
    packed = body[:-_CRC_BYTES]
    if body[-_CRC_BYTES:] != _crc(packed):
        return Damage.BAD_CRC
    # msgpack is no framing: it sees only one checked, bounded map at a time.
    try:
        message = msgspec.convert(msgpack.unpackb(packed), Message)
    except (ValueError, msgspec.ValidationError):
        return Damage.BAD_MAP
    return message if message.get("v") == VERSION else Damage.BAD_VERSION


def _crc(packed: bytes) -> bytes:
    return zlib.crc32(packed).to_bytes(_CRC_BYTES, "little")
