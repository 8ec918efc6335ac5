"""Finds the pauses in an RTP stream whose sender may go quiet (RFC 3551, section 4.1)."""

from collections.abc import Callable

from edgelid_plugins.sources.pauses import END_AFTER_S, LONGEST_CALL_S, Playout
from edgelid_plugins.sources.rtp_packet import Packet

RATE_HZ = 8000
_MODULUS = 1 << 32


class Timeline:
    def __init__(self, has_backlog: Callable[[], bool]) -> None:
        """`has_backlog` says whether more packets are right behind the present one."""
        self._has_backlog = has_backlog
        self._last: Packet | None = None
        self._playout = Playout()
        self._unbroken_s = 0.0
        self._has_paused = self._has_keep_alives = False

    @property
    def may_be_quiet(self) -> bool:
        """Whether this sender has shown that it sends nothing between transmissions."""
        return self._has_paused and not self._has_keep_alives and self._unbroken_s < LONGEST_CALL_S

    def note_keep_alive(self) -> None:
        self._last, self._has_keep_alives = None, True

    def note_pause(self) -> None:
        self._has_paused, self._unbroken_s = True, 0.0

    def pause_before(self, packet: Packet, lost: int, now_s: float) -> float:
        """Take the next packet of G.711, and say for how long the sender was quiet before it."""
        last, self._last = self._last, packet
        pause_s = self._between(last, packet, lost, now_s) if last else 0.0
        if pause_s >= END_AFTER_S:
            self.note_pause()
            self._playout = Playout()
        duration_s = len(packet.payload) / RATE_HZ
        self._unbroken_s += duration_s
        self._playout.add(duration_s, now_s)
        return pause_s

    def _between(self, last: Packet, packet: Packet, lost: int, now_s: float) -> float:
        late_s = now_s - self._playout.ends_at_s
        step = (packet.timestamp - last.timestamp + _MODULUS // 2) % _MODULUS - _MODULUS // 2
        skipped_s = (step - (1 + lost) * len(last.payload)) / RATE_HZ
        if packet.ssrc != last.ssrc or not -END_AFTER_S < step / RATE_HZ < late_s + LONGEST_CALL_S:
            return max(late_s, END_AFTER_S)  # another sender, or one that has started again
        starts_talkspurt = packet.marker and not last.marker  # some senders mark every packet
        if skipped_s >= END_AFTER_S or (starts_talkspurt and skipped_s > 0):
            return skipped_s
        # Some senders' clocks stop when they do. A network that stalled catches up at once.
        if late_s >= END_AFTER_S and (starts_talkspurt or not (lost or self._has_backlog())):
            return late_s
        return 0.0
