"""RTP packets, with the squelch and push-to-talk bits of the ED-137 header extension."""

import struct
from dataclasses import dataclass

_HEADER = struct.Struct(">BBHII")
_EXTENSION = struct.Struct(">HH")
_ED137_PROFILES = (0x0067, 0x0167)
# In the extension's first byte, under both profiles.
_PTT_TYPE, _SQUELCH = 0xE0, 0x10
_RTCP_TYPES = range(72, 80)  # as they read in the place of a payload type


@dataclass(frozen=True, slots=True)
class Packet:
    payload_type: int
    marker: bool
    """Set on the first packet after a pause."""
    sequence: int
    timestamp: int
    ssrc: int
    payload: bytes
    signals: frozenset[str] | None
    """Which of `squelch` and `ptt` are on. None without ED-137."""


def parse_packet(data: bytes) -> Packet | None:
    """None for anything that is not a whole RTP packet."""
    if len(data) < _HEADER.size:
        return None
    flags, kind, sequence, timestamp, ssrc = _HEADER.unpack_from(data)
    payload_type = kind & 0x7F
    if flags >> 6 != 2 or payload_type in _RTCP_TYPES:
        return None
    start = _HEADER.size + 4 * (flags & 0x0F)
    end = len(data) - (data[-1] if flags & 0x20 else 0)
    signals = None
    if flags & 0x10:
        if start + _EXTENSION.size > end:
            return None
        profile, words = _EXTENSION.unpack_from(data, start)
        start += _EXTENSION.size
        if profile in _ED137_PROFILES and words and start < end:
            bits = {"ptt": _PTT_TYPE, "squelch": _SQUELCH}
            signals = frozenset(name for name, mask in bits.items() if data[start] & mask)
        start += 4 * words
    if start > end:
        return None
    return Packet(payload_type, kind > 0x7F, sequence, timestamp, ssrc, data[start:end], signals)
