"""The vectors, and messages in a form in which the two receivers can be compared."""

import json
import zlib
from pathlib import Path

from cobs import cobs

BRIDGE = Path(__file__).parents[2] / "firmware_bridge"
VECTORS = [json.loads(line) for line in (BRIDGE / "vectors.jsonl").read_bytes().splitlines()]
MESSAGES = {v["name"]: v["message"] for v in VECTORS if "message" in v and "decode_only" not in v}

_WORDS_KNOWN_TO_C = {
    "type": ("hello", "decision", "heartbeat", "fault"),
    "status": ("identified", "uncertain", "other_language", "no_speech"),
    "state": ("ok", "deaf"),
}


def frame_around(packed):
    """A sound frame, whatever it holds."""
    return b"\0" + cobs.encode(packed + zlib.crc32(packed).to_bytes(4, "little")) + b"\0"


def essence(received):
    """Without what a C struct cannot tell from an absent key."""
    if isinstance(received, list):
        return [essence(item) for item in received if item is not None]
    if not isinstance(received, dict):
        return received
    return {
        key: kept
        for key, value in received.items()
        if key not in ("v", "restarted", "missed")
        and value in _WORDS_KNOWN_TO_C.get(key, [value])
        and (kept := essence(value))
    }
