"""rtl_airband's `udp_stream` output: headerless float32, sent while the squelch is open."""

import math
import time
from collections.abc import Iterator
from typing import Annotated

import numpy as np
from msgspec import Meta

from edgelid import api
from edgelid_plugins.sources.pauses import no_carrier
from edgelid_plugins.sources.udp import UdpSource

_DATAGRAM_S = 0.125
# A squelch that shuts for 0.4 s always swallows two datagrams, so this lies between 1 and 3.
_CLOSED_AFTER_S = 2 * _DATAGRAM_S
_CLOSED_AFTER_ZEROS_S = 0.2
_CONTINUOUS_AFTER_ZEROS_S = 2.0
_QUIET_TICK_S = 0.5
_MAX_AMPLITUDE = 1e3
_AM_RATE_HZ, _NFM_RATE_HZ = 8000, 16_000


class AirbandSource(UdpSource):
    """rtl_airband's UDP stream, with its squelch."""

    class Settings(UdpSource.Settings):
        rate_hz: Annotated[int, Meta(ge=4000, le=96_000)] | None = None
        """By default 16 kHz if a datagram is that of an NFM build, or else 8 kHz."""
        channels: Annotated[int, Meta(ge=1, le=2)] = 1
        """2 keeps the sides of a stereo stream apart, and 1 mixes them."""

    settings: Settings

    def chunks(self) -> Iterator[api.Chunk | None]:
        self._rate_hz = self.settings.rate_hz or _AM_RATE_HZ
        squelches = [_Squelch(number + 1) for number in range(self.settings.channels)]
        heard_at_s, told_at_s, is_continuous = -math.inf, time.monotonic(), False
        while True:
            is_open = any(each.is_open for each in squelches)
            datagram = self.receive(_CLOSED_AFTER_S if is_open else _QUIET_TICK_S)
            now_s = time.monotonic()
            if datagram is None:
                # A receiver that sends zeros while shut has no reason to stop.
                is_alive = not is_continuous and now_s - heard_at_s < self.settings.max_quiet_s
                if is_open or is_alive:
                    yield from (each.shut(now_s - told_at_s, self._rate_hz) for each in squelches)
                else:
                    yield None
            elif isinstance(sides := self._sides(datagram, is_open), str):
                yield from (each.shut(0, self._rate_hz, loss=sides) for each in squelches)
            else:
                heard_at_s = now_s
                for squelch, samples in zip(squelches, sides, strict=True):
                    yield squelch.hear(api.Audio(samples, self._rate_hz))
                is_continuous |= min(each.zeros_s for each in squelches) > _CONTINUOUS_AFTER_ZEROS_S
            told_at_s = now_s

    def _sides(self, datagram: bytes, is_open: bool) -> list[api.Samples] | str:
        """Each channel's samples, or what is wrong with the datagram."""
        floats = np.frombuffer(b"" if len(datagram) % 4 else datagram, "<f4")
        if not (len(floats) and np.abs(floats).max() < _MAX_AMPLITUDE):
            return "a datagram that is not float32 audio"
        floats_per_s, wanted = len(floats) / _DATAGRAM_S, self.settings.channels
        if not (is_open or self.settings.rate_hz):
            # 8 kHz stereo is as long as 16 kHz mono, and heard as that it is the sides' mix.
            is_nfm = floats_per_s in (wanted * _NFM_RATE_HZ, 2 * _NFM_RATE_HZ)
            self._rate_hz = _NFM_RATE_HZ if is_nfm else _AM_RATE_HZ
        if floats_per_s != 2 * self._rate_hz or len(floats) % 2:
            return [floats] if wanted == 1 else "a mono stream, though two channels are set"
        left, right = floats[::2], floats[1::2]
        return [left, right] if wanted == 2 else [(left + right) / 2]


class _Squelch:
    """A mixer sends zeros for a side whose squelch is shut, as does a `continuous` output."""

    def __init__(self, channel: int) -> None:
        self._channel = channel
        self.is_open = False
        self.zeros_s = 0.0

    def hear(self, audio: api.Audio) -> api.Chunk:
        if len(sounding := np.flatnonzero(audio.samples)):
            self.is_open = True
            self.zeros_s = (len(audio.samples) - 1 - int(sounding[-1])) / audio.rate_hz
        else:
            self.zeros_s += audio.duration_s
            self.is_open &= self.zeros_s < _CLOSED_AFTER_ZEROS_S
        return api.Chunk(audio, self._channel, self.is_open)

    def shut(self, duration_s: float, rate_hz: int, loss: str | None = None) -> api.Chunk:
        self.is_open = False
        return no_carrier(duration_s, rate_hz, loss, self._channel)
