"""One transmission on its way to a server. Its audio is kept until the text has come."""

import asyncio
import math
import time
from collections.abc import AsyncIterator
from typing import Any

import numpy as np

from edgelid import api
from edgelid_plugins.sinks.wyoming.routes import Route

SAMPLE_BYTES = 2
_MAX_CHUNK_BYTES = 1 << 14


class Call:
    def __init__(self, channel: str, transmission: int, route: Route) -> None:
        self.channel = channel
        self.transmission = transmission
        self.route = route
        self.rate_hz = 0
        self.pcm = bytearray()
        self.final: api.Decision | None = None
        self.ended_at_s = math.inf
        self._has_grown = asyncio.Event()

    def add(self, audio: api.Audio) -> None:
        self.rate_hz = audio.rate_hz
        self.pcm += np.rint(audio.samples * 2**15).clip(-(2**15), 2**15 - 1).astype("<i2").tobytes()
        self._has_grown.set()

    def end(self, final: api.Decision) -> None:
        self.final, self.ended_at_s = final, time.monotonic()
        self._has_grown.set()

    async def chunks(self) -> AsyncIterator[bytes]:
        """From the start, and then as they come."""
        sent = 0
        while sent < len(self.pcm) or not self.final:
            if chunk := bytes(self.pcm[sent : sent + _MAX_CHUNK_BYTES]):
                sent += len(chunk)
                yield chunk
            else:
                self._has_grown.clear()
                await self._has_grown.wait()

    def transcript(self, text: str) -> dict[str, Any]:
        assert self.final
        decision = self.final.to_json()
        return {
            "type": "transcript",
            "channel": self.channel,
            "transmission": self.transmission,
            "unix_time_s": round(time.time(), 3),
            **{key: decision[key] for key in ("start_s", "end_s", "status", "confidence")},
            "language": self.route.language,
            "text": text,
        }
