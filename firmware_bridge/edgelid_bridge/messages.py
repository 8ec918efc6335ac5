"""The keys of a message, and the limits that let every message fit in one frame."""

from typing import Annotated, Required, TypedDict

from msgspec import Meta

VERSION = 1
COUNTER_MODULUS = 2**32

MAX_CHANNEL_BYTES = 32
MAX_LANGUAGE_BYTES = 8
MAX_LANGUAGES = 16
MAX_COMPONENT_BYTES = 48
MAX_FAULT_BYTES = 136

Count = Annotated[int, Meta(ge=0, lt=COUNTER_MODULUS)]


class Outcome(TypedDict, total=False):
    """What was decided about one transmission."""

    transmission: Count
    time_ms: Annotated[int, Meta(ge=0)]
    status: str
    language: str | None
    confidence: Annotated[float, Meta(ge=0, le=1)]


class Message(Outcome, total=False):
    """The keys of all types together, as in the C receiver's struct."""

    v: Count
    type: Required[str]
    boot: Count
    seq: Count
    # hello
    channel_count: Count
    language_count: Count
    languages: Annotated[list[str], Meta(max_length=MAX_LANGUAGES)]
    # decision and heartbeat
    channel: str
    index: Count
    # decision
    final: bool
    late: bool
    # heartbeat
    state: str
    faults: Count
    dropped: Count
    shed: Count
    last_final: Outcome | None
    # fault
    component: str
    message: str
    cleared: bool


STATUS_REQUEST: Message = {"v": VERSION, "type": "status_request"}


def printable(text: str) -> str:
    """Without control characters, which would end a C string or steer a terminal."""
    return "".join(letter if letter.isprintable() else " " for letter in text)


def fitted(text: str, limit_bytes: int) -> str:
    """Printable, and cut between characters."""
    return printable(text[:limit_bytes]).encode()[:limit_bytes].decode(errors="ignore")
