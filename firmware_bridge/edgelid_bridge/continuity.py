"""How a console notices that it has missed something."""

from typing import Literal, TypedDict

from edgelid_bridge.messages import COUNTER_MODULUS, Message


class Restart(TypedDict):
    type: Literal["restart"]


class Gap(TypedDict):
    type: Literal["gap"]
    missed: int


class Continuity:
    def __init__(self) -> None:
        self._boot: int | None = None
        self._next_seq = 0

    def breaks_before(self, message: Message) -> list[Restart | Gap]:
        """What came between the last message and this one. The first can follow anything."""
        if "seq" not in message:
            return []
        breaks: list[Restart | Gap] = []
        boot, seq = message.get("boot", 0), message["seq"]
        if self._boot is None:
            self._next_seq = seq
        elif boot != self._boot:
            breaks.append({"type": "restart"})
            self._next_seq = 0
        if missed := (seq - self._next_seq) % COUNTER_MODULUS:
            breaks.append({"type": "gap", "missed": missed})
        self._boot, self._next_seq = boot, seq + 1
        return breaks
