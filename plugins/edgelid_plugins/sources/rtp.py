"""G.711 over RTP, as ED-137 radios and recorders' feeds send it."""

import time
from collections.abc import Iterator
from typing import Literal

import numpy as np

from edgelid import api
from edgelid_plugins.sources import pcm
from edgelid_plugins.sources.rtp_order import Reorderer
from edgelid_plugins.sources.rtp_packet import Packet, parse_packet
from edgelid_plugins.sources.udp import UdpSource, no_carrier

_RATE_HZ = 8000
_ENCODINGS = {0: "mulaw", 8: "alaw"}
_NO_AUDIO_TYPES = (13, 123)  # comfort noise, and ED-137's keep-alive
_GONE_AFTER_S = 1.0
# Short enough that lost audio does not sound like a squelch closing.
_MAX_FILLED_S = 0.1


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
        self._signals: frozenset[str] | None = frozenset()
        self._told_at_s = time.monotonic()

    def chunks(self) -> Iterator[api.Chunk | None]:
        order = Reorderer()
        while True:
            until_s = min(order.deadline_s, self._told_at_s + _GONE_AFTER_S)
            datagram = self.receive(until_s - time.monotonic())
            now_s = time.monotonic()
            if datagram and (arrived := parse_packet(datagram)):
                order.add(arrived, now_s)
            for lost, packet in order.release(now_s):
                loss = "a second sender on the same port" if order.ignored else None
                order.ignored = 0
                yield from self._chunks_of(packet, lost, loss, now_s - self._told_at_s)
                self._told_at_s = now_s
            if now_s - self._told_at_s >= _GONE_AFTER_S:
                was_idle, self._signals = self._signals == frozenset(), frozenset()
                yield None if was_idle else no_carrier(now_s - self._told_at_s, _RATE_HZ)
                self._told_at_s = now_s

    def _chunks_of(
        self, packet: Packet, lost: int, loss: str | None, elapsed_s: float
    ) -> Iterator[api.Chunk]:
        if packet.payload_type in _NO_AUDIO_TYPES or not packet.payload:
            self._signals = frozenset()
            yield no_carrier(elapsed_s, _RATE_HZ, loss)
            return
        if (table := self._tables.get(packet.payload_type)) is None:
            loss = f"RTP payload type {packet.payload_type} is not G.711"
            if self._signals == frozenset():
                yield no_carrier(0, _RATE_HZ, loss)
            return
        before, self._signals = self._signals, self._followed(packet.signals)
        if before and self._signals and not before & self._signals:
            yield no_carrier(0, _RATE_HZ)  # from the pilot straight to the controller, or back
        samples = table[np.frombuffer(packet.payload, np.uint8)]
        if lost and self._signals != frozenset():
            filler = min(lost * len(samples), round(_MAX_FILLED_S * _RATE_HZ))
            samples, loss = np.pad(samples, (filler, 0)), "packet loss"
        carrier = None if self._signals is None else bool(self._signals)
        yield api.Chunk(api.Audio(samples, _RATE_HZ), carrier=carrier, loss=loss)

    def _followed(self, signals: frozenset[str] | None) -> frozenset[str] | None:
        follow = self.settings.follow
        if signals is None or follow == "audio":
            return None
        return signals if follow == "both" else signals & {follow}
