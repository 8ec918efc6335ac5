"""Measures `edgelid listen` in real time: CPU, memory and the delay of finals.

The traffic goes to the real command, over loopback RTP or a pipe. Run it under `taskset` to keep
it to one core.
"""

import heapq
import itertools
import socket
import time
from functools import partial

import click
import numpy as np

from edgelid.audio.samples import Audio
from edgelid.engine.engine import Engine
from tools.benchmarks.listening import WARM_UP_S, delays_in_words, listening
from tools.benchmarks.process_usage import memory_mb
from tools.simulation.rtp_radio import Radio, free_ports, squelched_payloads
from tools.simulation.traffic import RATE_HZ, Traffic, load_speech

_BLOCK_S = 0.05  # as the microphone delivers
_HALF_BUSY_GAP_S = 5.0


def measure_rtp(channels: int, busy: bool, for_s: float, *options: str) -> None:
    ports, speech = free_ports(channels), load_speech()
    sources = [f"rtp:{port}" for port in ports]
    traffics = [Traffic(speech, "squelch", seed, _HALF_BUSY_GAP_S) for seed in range(channels)]
    with socket.socket(type=socket.SOCK_DGRAM) as sender, listening(sources, *options) as run:
        radios = [
            Radio(sender, port, squelched_payloads(traffic if busy else ()))
            for port, traffic in zip(ports, traffics, strict=True)
        ]
        schedules = (radio.schedule(place / channels) for place, radio in enumerate(radios))
        load = run.play(heapq.merge(*schedules, key=lambda each: each[0]), for_s)
        time.sleep(0.5)
        peak_mb = memory_mb(run.process.pid, peak=True)
    duty = sum(radio.carrier_s for radio in radios) / channels / (WARM_UP_S + for_s)
    print(f"ED-137 x {channels}, {duty:.0%} busy: {load:.2%} of a core, peak {peak_mb:.1f} MB")
    names = ["rtp", *(f"rtp{number}" for number in range(2, channels + 1))]
    ends_at_s = [radio.ends_at_s for radio in radios]
    finals_at_s = [run.finals_at_s[name] for name in names]
    if ends := sum(map(len, ends_at_s)):
        finals = sum(map(len, finals_at_s))
        print(f"    {finals} finals for {ends} transmissions, {run.faults} faults")
        print(f"    delay of finals: {delays_in_words(ends_at_s, finals_at_s)}")


def measure_hiss(channels: int, rate_hz: int, for_s: float) -> None:
    shape = (50, round(_BLOCK_S * rate_hz) * channels)
    hiss = np.random.default_rng(0).normal(0, 100, shape).astype("<i2")
    with listening([f"stdin:s16le:{rate_hz}:{channels}"]) as run:
        blocks = enumerate(itertools.cycle(hiss))
        load = run.play(((n * _BLOCK_S, partial(run.write, b.tobytes())) for n, b in blocks), for_s)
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
