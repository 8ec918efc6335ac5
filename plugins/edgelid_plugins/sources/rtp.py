"""G.711 over RTP, as ED-137 radios and plain gateways send it."""

import math
import time
from collections.abc import Iterator
from typing import Literal

import numpy as np

from edgelid import api
from edgelid_plugins.sources import pcm
from edgelid_plugins.sources.pauses import END_AFTER_S, no_carrier
from edgelid_plugins.sources.rtp_order import Reorderer
from edgelid_plugins.sources.rtp_packet import Packet, parse_packet
from edgelid_plugins.sources.rtp_timeline import RATE_HZ, Timeline
from edgelid_plugins.sources.udp import UdpSource

_ENCODINGS = {0: "mulaw", 8: "alaw"}
_COMFORT_NOISE, _KEEP_ALIVE = 13, 123
_GONE_AFTER_S = 1.0
# Short enough that lost audio or a breath does not sound like a squelch closing.
_MAX_FILLED_S = 0.1
_SHUT: frozenset[str] = frozenset()


class RtpSource(UdpSource):
    """RTP G.711, listen-only, with ED-137 squelch and push-to-talk where they are sent."""

    class Settings(UdpSource.Settings):
        follow: Literal["both", "squelch", "ptt", "audio"] = "both"
        """What marks a transmission. `audio` leaves it to the segmenter."""

    settings: Settings

    def open(self) -> None:
        super().open()
        codes = bytes(range(256))
        self._tables = {
            payload_type: pcm.decode(codes, api.RawFormat(encoding))[:, 0]
            for payload_type, encoding in _ENCODINGS.items()
        }
        self._timeline = Timeline(self.has_backlog)
        self._signals: frozenset[str] | None = _SHUT
        self._owed_s = 0.0
        """Time that the sender was quiet for, and that no chunk has stood for yet."""
        self._heard_at_s = -math.inf
        self._told_at_s = time.monotonic()
        self._gone_at_s = self._told_at_s + _GONE_AFTER_S

    def chunks(self) -> Iterator[api.Chunk | None]:
        order = Reorderer()
        while True:
            datagram = self.receive(min(order.deadline_s, self._gone_at_s) - time.monotonic())
            now_s = time.monotonic()
            if datagram and (arrived := parse_packet(datagram)):
                order.add(arrived, now_s)
            for lost, packet in order.release(now_s):
                if order.ignored:
                    order.ignored = 0
                    yield self._loss("a second sender on the same port")
                yield from self._chunks_of(packet, lost, now_s)
            if now_s >= self._gone_at_s:
                is_recent = now_s - self._heard_at_s < self.settings.max_quiet_s
                is_alive = self._signals != _SHUT or (is_recent and self._timeline.may_be_quiet)
                yield self._silence(now_s) if is_alive else None
                self._note_time(now_s)

    def _chunks_of(self, packet: Packet, lost: int, now_s: float) -> Iterator[api.Chunk]:
        signals = self._followed(packet.signals)
        if packet.payload_type == _KEEP_ALIVE:
            self._timeline.note_keep_alive()
            yield self._silence(now_s)
        elif packet.payload_type == _COMFORT_NOISE or not packet.payload:
            self._timeline.note_pause()
            if _SHUT not in (signals, self._signals):  # perhaps only a breath
                self._gone_at_s = min(self._gone_at_s, now_s + END_AFTER_S)
                return
            yield self._silence(now_s)
        elif packet.payload_type in self._tables:
            yield from self._audio(packet, signals, lost, now_s)
        else:
            if self._signals == _SHUT:
                yield self._loss(f"RTP payload type {packet.payload_type} is not G.711")
            return
        self._heard_at_s = now_s
        self._note_time(now_s)

    def _audio(
        self, packet: Packet, signals: frozenset[str] | None, lost: int, now_s: float
    ) -> Iterator[api.Chunk]:
        samples = self._tables[packet.payload_type][np.frombuffer(packet.payload, np.uint8)]
        pause_s = self._timeline.pause_before(packet, lost, now_s)
        before, self._signals = self._signals, signals
        loss = "packet loss" if lost and signals != _SHUT else None
        missing_s = pause_s + bool(loss) * lost * len(samples) / RATE_HZ
        has_changed_hands = before and signals and not before & signals  # pilot to controller
        if pause_s >= END_AFTER_S or has_changed_hands:
            yield no_carrier(self._owed_s + missing_s, RATE_HZ)
            self._owed_s = 0.0
        elif before == _SHUT:
            self._owed_s = 0.0
        elif missing_s:
            filled_s = min(missing_s, _MAX_FILLED_S)
            self._owed_s += missing_s - filled_s
            samples = np.pad(samples, (round(filled_s * RATE_HZ), 0))
        yield api.Chunk(api.Audio(samples, RATE_HZ), carrier=self._carrier, loss=loss)

    def _silence(self, now_s: float) -> api.Chunk:
        elapsed_s = now_s - self._told_at_s
        self._signals, self._owed_s = _SHUT, self._owed_s - elapsed_s
        return no_carrier(elapsed_s, RATE_HZ)

    def _loss(self, why: str) -> api.Chunk:
        return api.Chunk(api.Audio(np.zeros(0, np.float32), RATE_HZ), 1, self._carrier, why)

    def _note_time(self, now_s: float) -> None:
        self._told_at_s, self._gone_at_s = now_s, now_s + _GONE_AFTER_S

    @property
    def _carrier(self) -> bool | None:
        return None if self._signals is None else bool(self._signals)

    def _followed(self, signals: frozenset[str] | None) -> frozenset[str] | None:
        follow = self.settings.follow
        if signals is None or follow == "audio":
            return None
        return signals if follow == "both" else signals & {follow}
