"""What `monitor` has received, in words."""

from collections import defaultdict
from collections.abc import Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from edgelid.decision import percent

_EPOCH = datetime.fromtimestamp(0, UTC)
_MS_PER_DAY = 86_400_000
_COUNTERS = ("faults", "dropped", "shed")


def plain_line(record: Mapping[str, Any]) -> str:
    keys = defaultdict(str, record)
    label = keys["type"]
    match label:
        case "hello":
            text = f"channels: {keys['channel_count']}, languages: {' '.join(keys['languages'])}"
        case "decision":
            label = "final" if keys["final"] else "provisional"
            text = f"{keys['channel']}  {_outcome(record)}{'  late' if keys['late'] else ''}"
        case "heartbeat":
            counts = "".join(f", {key}: {keys[key]}" for key in _COUNTERS if keys[key])
            last = f", last {_outcome(keys['last_final'])}" if keys["last_final"] else ""
            text = f"{keys['channel']}  {keys['state']}{counts}{last}"
        case "fault":
            label = "cleared" if keys["cleared"] else "fault"
            text = f"{keys['component']}: {keys['message']}"
        case "gap":
            text = f"frames missed: {keys['missed']}"
        case "restart":
            text = "the box has a new boot id"
        case "damaged":
            text = f"{keys['reason']}; if this goes on, check the wiring and --baud"
        case _:
            text = ""
    return f"{keys['seq']:>5}  {label:<11}  {text}".rstrip()


def _outcome(outcome: Mapping[str, Any]) -> str:
    words = []
    if "transmission" in outcome:
        words.append(f"#{outcome['transmission']}")
    if "time_ms" in outcome:
        time_of_day = _EPOCH + timedelta(milliseconds=outcome["time_ms"] % _MS_PER_DAY)
        words.append(f"{time_of_day:%H:%M:%S}Z")
    words.append(outcome.get("language") or outcome.get("status", ""))
    if outcome.get("confidence"):
        words.append(percent(outcome["confidence"]))
    return " ".join(words)
