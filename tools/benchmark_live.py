"""Measures `edgelid listen` in real time: CPU, memory and the delay of finals.

The traffic goes to the real command, over loopback RTP or a pipe. Run it under `taskset` to keep
it to one core.
"""

import heapq
import io
import itertools
import json
import os
import socket
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial

import click
import numpy as np
import soundfile

from edgelid.audio import Audio, Samples
from edgelid.engine import Engine
from tools.process_usage import cpu_s, memory_mb
from tools.traffic import RATE_HZ, Traffic, load_speech

Schedule = Iterable[tuple[float, Callable[[], object]]]

_PACKET_S = 0.02
_KEEP_ALIVE_S = 0.2
_BLOCK_S = 0.08  # as the microphone delivers
_WARM_UP_S = 3
_HALF_BUSY_GAP_S = 5.0


@dataclass
class Run:
    process: "subprocess.Popen[bytes]"
    finals_at_s: dict[str, list[float]] = field(default_factory=dict)
    faults: int = 0

    def read(self) -> None:
        assert self.process.stdout
        for record in map(json.loads, self.process.stdout):
            self.faults += record.get("cleared") is False and "Deaf" not in record["message"]
            if record.get("final"):
                self.finals_at_s.setdefault(record["channel"], []).append(time.monotonic())

    def play(self, schedule: Schedule, for_s: float) -> float:
        """Do each thing at its time. Return the share of a core that the command took."""
        start_s, warm = time.monotonic(), None
        for at_s, action in itertools.takewhile(
            lambda each: each[0] < _WARM_UP_S + for_s, schedule
        ):
            if (early_s := start_s + at_s - time.monotonic()) > 0.001:
                time.sleep(early_s)
            action()
            if warm is None and at_s >= _WARM_UP_S:
                warm = cpu_s(self.process.pid)
        return (cpu_s(self.process.pid) - (warm or 0)) / for_s


@contextmanager
def listening(sources: Sequence[str]) -> Iterator[Run]:
    command = [sys.executable, "-m", "edgelid", "listen", "--sink", "jsonl"]
    command += [f"--source={source}" for source in sources]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, **pipes)  # type: ignore[call-overload]
    try:
        process.stdout.readline()  # it has started once it finds itself deaf
        run = Run(process)
        threading.Thread(target=run.read, daemon=True).start()
        yield run
    finally:
        process.kill()
        process.wait()


def _free_ports(count: int) -> list[int]:
    with ExitStack() as stack:
        probes = [stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in range(count)]
        for probe in probes:
            probe.bind(("127.0.0.1", 0))
        return [probe.getsockname()[1] for probe in probes]


def _alaw(samples: Samples) -> bytes:
    coded = io.BytesIO()
    soundfile.write(coded, samples, RATE_HZ, "ALAW", format="RAW")
    return coded.getvalue()


def _payloads(traffic: Traffic, busy: bool) -> Iterator[bytes]:
    """Empty for a keep-alive."""
    size = round(_PACKET_S * RATE_HZ)
    for transmission in traffic if busy else ():
        gap, carrier = transmission.gap_and_carrier()
        yield from [b""] * round(len(gap) / RATE_HZ / _KEEP_ALIVE_S)
        coded = _alaw(carrier)
        yield from (coded[start : start + size] for start in range(0, len(coded), size))
    yield from itertools.repeat(b"")


class Radio:
    """Sends ED-137 packets, and notes when each transmission ended."""

    def __init__(self, sender: socket.socket, port: int, payloads: Iterator[bytes]) -> None:
        self._sender = sender
        self._port = port
        self._payloads = payloads
        self._is_on = False
        self.carrier_s = 0.0
        self.ends_at_s: list[float] = []

    def schedule(self, at_s: float) -> Schedule:
        for sequence, payload in enumerate(self._payloads):
            yield at_s, partial(self._send, sequence % 65536, payload)
            at_s += _PACKET_S if payload else _KEEP_ALIVE_S

    def _send(self, sequence: int, payload: bytes) -> None:
        if self._is_on and not payload:
            self.ends_at_s.append(time.monotonic())
        self._is_on = bool(payload)
        self.carrier_s += _PACKET_S * self._is_on
        header = struct.pack(">BBHII", 0x90, 8 if payload else 123, sequence, 0, 1)
        extension = struct.pack(">HHI", 0x0167, 1, self._is_on << 28)
        self._sender.sendto(header + extension + payload, ("127.0.0.1", self._port))


def measure_rtp(channels: int, busy: bool, for_s: float) -> None:
    ports, speech = _free_ports(channels), load_speech()
    sources = [f"rtp:{port}" for port in ports]
    with socket.socket(type=socket.SOCK_DGRAM) as sender, listening(sources) as run:
        radios = [
            Radio(sender, port, _payloads(Traffic(speech, "squelch", seed, _HALF_BUSY_GAP_S), busy))
            for seed, port in enumerate(ports)
        ]
        schedules = (radio.schedule(place / channels) for place, radio in enumerate(radios))
        load = run.play(heapq.merge(*schedules, key=lambda each: each[0]), for_s)
        time.sleep(0.5)
        peak_mb = memory_mb(run.process.pid, peak=True)
    duty = sum(radio.carrier_s for radio in radios) / channels / (_WARM_UP_S + for_s)
    print(f"ED-137 x {channels}, {duty:.0%} busy: {load:.2%} of a core, peak {peak_mb:.1f} MB")
    names = ["rtp", *(f"rtp{number}" for number in range(2, channels + 1))]
    delays_ms = [
        1000 * (final_s - end_s)
        for name, radio in zip(names, radios, strict=True)
        for end_s, final_s in zip(radio.ends_at_s, run.finals_at_s.get(name, []), strict=False)
    ]
    if ends := sum(len(radio.ends_at_s) for radio in radios):
        median, p99 = np.percentile(delays_ms, [50, 99])
        print(f"    {len(delays_ms)} finals for {ends} transmissions, {run.faults} faults")
        print(f"    delay of finals: median {median:.0f} ms, 99th percentile {p99:.0f} ms")


def measure_hiss(channels: int, rate_hz: int, for_s: float) -> None:
    shape = (50, round(_BLOCK_S * rate_hz) * channels)
    hiss = np.random.default_rng(0).normal(0, 100, shape).astype("<i2")
    with listening([f"stdin:s16le:{rate_hz}:{channels}"]) as run:
        assert run.process.stdin
        write = partial(os.write, run.process.stdin.fileno())
        blocks = enumerate(itertools.cycle(hiss))
        load = run.play(((n * _BLOCK_S, partial(write, b.tobytes())) for n, b in blocks), for_s)
    print(f"Hiss at {rate_hz} Hz x {channels}: {load:.2%} of a core, {load / channels:.2%} each")


def compare_with_files() -> None:
    engine, traffic = Engine.load(), Traffic(load_speech(), "squelch")
    clips = [Audio(each.gap_and_carrier()[1], RATE_HZ) for each in itertools.islice(traffic, 100)]
    file_s = live_s = 0.0
    for clip in clips:
        start_s = time.process_time()
        engine.identify(clip.samples, RATE_HZ)
        file_s += (middle_s := time.process_time()) - start_s
        stream = engine.stream(RATE_HZ)
        for block in np.array_split(clip.samples, round(clip.duration_s / _BLOCK_S)):
            stream.feed(block)
        stream.close()
        live_s += time.process_time() - middle_s
    per_s = 1000 * live_s / sum(clip.duration_s for clip in clips)
    print(f"A stream: {per_s:.1f} ms a second of speech, {live_s / file_s:.1f} times `identify`")


@click.command(help=__doc__)
@click.option("--seconds", default=60.0, show_default=True, help="The length of the busy runs.")
@click.option("--channels", default=64, show_default=True)
def benchmark(seconds: float, channels: int) -> None:
    compare_with_files()
    for count, rate_hz in itertools.product((1, 8), (8000, 48000)):
        measure_hiss(count, rate_hz, seconds / 6)
    measure_rtp(1, False, seconds / 6)
    for count in (1, channels):
        measure_rtp(count, True, seconds)


if __name__ == "__main__":
    benchmark()
