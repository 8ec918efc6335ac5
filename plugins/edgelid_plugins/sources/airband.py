"""rtl_airband's `udp_stream` output: headerless float32, sent while the squelch is open."""

import math
import time
from collections.abc import Iterator
from typing import Annotated

import numpy as np
from msgspec import Meta

from edgelid import api
from edgelid_plugins.sources.udp import UdpSource, no_carrier

_DATAGRAM_S = 0.125
# A squelch that shuts for 0.4 s always swallows two datagrams, so this lies between 1 and 3.
_CLOSED_AFTER_S = 2 * _DATAGRAM_S
_CLOSED_AFTER_ZEROS_S = 0.2
_QUIET_TICK_S = 0.5
_MAX_AMPLITUDE = 1e3
_NFM_RATE_HZ = 16_000


class AirbandSource(UdpSource):
    """rtl_airband's UDP stream, with its squelch."""

    class Settings(UdpSource.Settings):
        rate_hz: Annotated[int, Meta(ge=4000, le=96_000)] | None = None
        """By default 16 kHz if a datagram is that of an NFM build, or else 8 kHz."""
        max_quiet_s: Annotated[float, Meta(ge=0)] = 600.0
        """A shut squelch and a dead receiver both send nothing. Trust the first for this long."""

    settings: Settings

    def chunks(self) -> Iterator[api.Chunk | None]:
        rate_hz, is_open, is_continuous = self.settings.rate_hz or 8000, False, False
        heard_at_s, told_at_s, zeros_s = -math.inf, time.monotonic(), 0.0
        while True:
            datagram = self.receive(_CLOSED_AFTER_S if is_open else _QUIET_TICK_S)
            now_s = time.monotonic()
            if datagram is None:
                # A receiver that sends zeros while shut has no reason to stop.
                is_alive = not is_continuous and now_s - heard_at_s < self.settings.max_quiet_s
                yield no_carrier(now_s - told_at_s, rate_hz) if is_open or is_alive else None
                is_open = False
            elif (samples := _samples_in(datagram)) is None:
                yield no_carrier(0, rate_hz, loss="a datagram that is not float32 audio")
                is_open = False
            else:
                if not is_open and not self.settings.rate_hz:
                    rate_hz = _NFM_RATE_HZ if len(samples) == _NFM_RATE_HZ * _DATAGRAM_S else 8000
                heard_at_s, sounding = now_s, np.flatnonzero(samples)
                if len(sounding):
                    is_open, zeros_s = True, (len(samples) - 1 - sounding[-1]) / rate_hz
                else:
                    zeros_s += len(samples) / rate_hz
                    is_open &= bool(zeros_s < _CLOSED_AFTER_ZEROS_S)
                    is_continuous |= bool(zeros_s > 2)
                yield api.Chunk(api.Audio(samples, rate_hz), carrier=is_open)
            told_at_s = now_s


def _samples_in(datagram: bytes) -> api.Samples | None:
    if not datagram or len(datagram) % 4:
        return None
    samples = np.frombuffer(datagram, "<f4")
    return samples if np.abs(samples).max() < _MAX_AMPLITUDE else None
