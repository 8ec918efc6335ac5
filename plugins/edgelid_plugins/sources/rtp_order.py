"""Puts RTP packets back in order, delaying only those behind a gap."""

from collections import deque
from collections.abc import Iterator

from edgelid_plugins.sources.rtp_packet import Packet

_MODULUS = 1 << 16
_MAX_JUMP = 200  # a longer step is a sender that started again
_MAX_HELD = 50
_WAIT_S = 0.07
_WAIT_AT_END_S = 0.025  # a final is waiting
_HANDOVER_S = 0.5


class Reorderer:
    """Follows one sender at a time. Another takes over when that one falls silent."""

    def __init__(self) -> None:
        self._ssrc: int | None = None
        self._next = 0
        self._held: dict[int, Packet] = {}
        self._rivals: deque[Packet] = deque(maxlen=_MAX_HELD)
        self._heard_at_s = 0.0
        self._give_up_at_s = float("inf")
        self.ignored = 0
        """Packets from a second sender that spoke over the first."""

    @property
    def deadline_s(self) -> float:
        """When `release` will have something even if nothing more arrives."""
        handover_s = self._heard_at_s + _HANDOVER_S if self._rivals else float("inf")
        return min(self._give_up_at_s, handover_s)

    def add(self, packet: Packet, now_s: float) -> None:
        if self._ssrc not in (None, packet.ssrc):
            self._rivals.append(packet)
            return
        ahead = self._ahead(packet.sequence)
        is_resuming = now_s - self._heard_at_s > _HANDOVER_S and ahead < 0
        if self._ssrc is None or abs(ahead) > _MAX_JUMP or is_resuming:
            self._ssrc, self._next, self._held, ahead = packet.ssrc, packet.sequence, {}, 0
        self.ignored += len(self._rivals)
        self._rivals.clear()
        self._heard_at_s = now_s
        if ahead >= 0:
            self._held[packet.sequence] = packet
            wait_s = _WAIT_AT_END_S if packet.signals == frozenset() else _WAIT_S
            self._give_up_at_s = min(self._give_up_at_s, now_s + wait_s)

    def release(self, now_s: float) -> Iterator[tuple[int, Packet]]:
        """The packets whose turn has come, each with how many were lost before it."""
        while self._held:
            first = min(self._held, key=self._ahead)
            lost = self._ahead(first)
            if lost and now_s < self._give_up_at_s and len(self._held) < _MAX_HELD:
                return
            self._next = (first + 1) % _MODULUS
            # Each gap gets its own wait.
            self._give_up_at_s = now_s + _WAIT_S if lost else self._give_up_at_s
            yield lost, self._held.pop(first)
        self._give_up_at_s = float("inf")
        if len(self._rivals) == _MAX_HELD or now_s >= self.deadline_s:
            rivals, self._ssrc = list(self._rivals), None
            self._rivals.clear()
            for packet in rivals:
                self.add(packet, now_s)
            yield from self.release(now_s)

    def _ahead(self, sequence: int) -> int:
        return (sequence - self._next + _MODULUS // 2) % _MODULUS - _MODULUS // 2
