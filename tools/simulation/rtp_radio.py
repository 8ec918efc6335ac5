"""Sends synthetic traffic as a radio would, over loopback RTP."""

import io
import itertools
import socket
import struct
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial

import soundfile

from edgelid.audio.samples import Samples
from tools.benchmarks.listening import Schedule
from tools.simulation.traffic import RATE_HZ, Transmission

_PACKET_S = 0.02
_KEEP_ALIVE_S = 0.2


def free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(count)]
        for probe in probes:
            probe.bind(("127.0.0.1", 0))
        return [probe.getsockname()[1] for probe in probes]


def alaw_payloads(samples: Samples) -> list[bytes]:
    file = io.BytesIO()
    soundfile.write(file, samples, RATE_HZ, "ALAW", format="RAW")
    coded, size = file.getvalue(), round(_PACKET_S * RATE_HZ)
    return [coded[start : start + size] for start in range(0, len(coded), size)]


def squelched_payloads(traffic: Iterable[Transmission]) -> Iterator[bytes]:
    """Empty for a keep-alive."""
    for transmission in traffic:
        gap, carrier = transmission.gap_and_carrier()
        yield from [b""] * round(len(gap) / RATE_HZ / _KEEP_ALIVE_S)
        yield from alaw_payloads(carrier)
    yield from itertools.repeat(b"")


class Radio:
    """Sends ED-137 packets, and notes when each transmission ended."""

    def __init__(self, sender: socket.socket, port: int, payloads: Iterable[bytes]) -> None:
        self._sender = sender
        self._port = port
        self._payloads = payloads
        self._is_on = False
        self.carrier_s = 0.0
        self.ends_at_s: list[float] = []

    def schedule(self, at_s: float) -> Schedule:
        for sequence, payload in enumerate(self._payloads):
            yield (
                at_s,
                partial(self._send, sequence % 65536, round(at_s * RATE_HZ) % 2**32, payload),
            )
            at_s += _PACKET_S if payload else _KEEP_ALIVE_S

    def _send(self, sequence: int, timestamp: int, payload: bytes) -> None:
        if self._is_on and not payload:
            self.ends_at_s.append(time.monotonic())
        self._is_on = bool(payload)
        self.carrier_s += _PACKET_S * self._is_on
        header = struct.pack(">BBHII", 0x90, 8 if payload else 123, sequence, timestamp, 1)
        extension = struct.pack(">HHI", 0x0167, 1, self._is_on << 28)
        self._sender.sendto(header + extension + payload, ("127.0.0.1", self._port))
