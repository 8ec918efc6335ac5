"""Runs many hours of radio traffic through the live engine, faster than real time.

Half of the channels signal their squelch, and half leave it to the segmenter. It fails if a final
is lost or memory grows.
"""

import json
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np

from edgelid import api
from edgelid.live.config import Config, EndpointConfig, SourceConfig
from edgelid.live.heap import keep_heap_small
from edgelid.live.listener import Listener
from edgelid.live.setup import Input, Setup
from tools.benchmarks.process_usage import memory_mb
from tools.simulation.traffic import RATE_HZ, RECEIVERS, Traffic, load_speech

MAX_GROWTH_MB = 5
_WARM_UP_SHARE = 1 / 12
_SAMPLES_OF_MEMORY = 96


class Airwaves(api.Source):
    live = False

    def __init__(self, channels: int, duration_s: float, mean_gap_s: float) -> None:
        self._duration_s = duration_s
        self._mean_gap_s = mean_gap_s
        self._speech = load_speech()
        self._channels = [self._channel(number) for number in range(1, channels + 1)]
        self.sent = Counter[int]()
        self.memory_mb: list[float] = []

    def chunks(self) -> Iterator[api.Chunk]:
        clocks_s = [0.0] * len(self._channels)
        for step in api.with_progress(range(_SAMPLES_OF_MEMORY), "Soaking", _SAMPLES_OF_MEMORY):
            while (behind_s := min(clocks_s)) < self._duration_s * (step + 1) / _SAMPLES_OF_MEMORY:
                index = clocks_s.index(behind_s)
                yield (chunk := next(self._channels[index]))
                clocks_s[index] += chunk.audio.duration_s
            self.memory_mb.append(memory_mb("self"))

    def _channel(self, number: int) -> Iterator[api.Chunk]:
        rng = np.random.default_rng(number)
        traffic = Traffic(self._speech, RECEIVERS[(number - 1) // 2 % len(RECEIVERS)], number, 0.5)
        on, off = (True, False) if number % 2 else (None, None)
        transmissions = iter(traffic)
        while True:
            for _ in range(round(rng.exponential(self._mean_gap_s))):
                yield api.Chunk(api.Audio(traffic.idle(1), RATE_HZ), number, off)
            gap, carrier = next(transmissions).gap_and_carrier()
            yield api.Chunk(api.Audio(gap, RATE_HZ), number, off)
            self.sent[number] += 1
            yield api.Chunk(api.Audio(carrier, RATE_HZ), number, on)
            del gap, carrier  # the memory measured should be the engine's


def _logged_finals(folder: Path) -> tuple[list[int], Counter[str]]:
    lines = [line for log in folder.iterdir() for line in log.read_text().splitlines()]
    finals = [record for record in map(json.loads, lines) if record.get("final")]
    return sorted(f["transmission"] for f in finals), Counter(f["channel"] for f in finals)


@click.command(help=__doc__)
@click.option("--hours", default=24.0, show_default=True)
@click.option("--channels", default=8, show_default=True)
@click.option("--mean-gap-s", default=120.0, show_default=True, help="Between transmissions.")
def soak(hours: float, channels: int, mean_gap_s: float) -> None:
    keep_heap_small()
    airwaves = Airwaves(channels, hours * 3600, mean_gap_s)
    faults: list[api.Fault] = []
    with tempfile.TemporaryDirectory() as folder:
        log = EndpointConfig(f"jsonl:{folder}/log", {"max_mb": 1, "backups": 1000})
        setup = Setup(Config(sources=(SourceConfig(f"mic,channels={channels}"),), sinks=(log,)))
        setup.inputs["mic"] = Input(airwaves, setup.inputs["mic"].channels)
        Listener(setup, faults.append).run()
        numbers, by_channel = _logged_finals(Path(folder))
    is_complete = numbers == list(range(1, len(numbers) + 1))
    for number, channel in setup.inputs["mic"].channels.items():
        sent, finals = airwaves.sent[number], by_channel[channel.name]
        marked = "signalled" if number % 2 else "by ear"
        print(f"channel {number} ({marked}): {sent} sent, {finals} finals")
        is_complete &= abs(finals - sent) <= (0 if number % 2 else 0.02 * sent)
    warm_mb = airwaves.memory_mb[round(_WARM_UP_SHARE * _SAMPLES_OF_MEMORY) :]
    print(f"{hours:g} h on {channels} channels in {time.process_time():.0f} s of CPU")
    print("MB, over time:", *(f"{mb:.1f}" for mb in airwaves.memory_mb[3::4]))
    # Only a rise counts, since the system may reclaim pages at any time.
    growth_mb = float((warm_mb - np.minimum.accumulate(warm_mb)).max())
    print(f"memory after warm-up: {min(warm_mb):.1f} to {max(warm_mb):.1f} MB")
    print(f"largest rise: {growth_mb:.1f} MB")
    print(f"faults: {len(faults)}; every final logged once: {is_complete}")
    sys.exit(bool(faults) or not is_complete or growth_mb > MAX_GROWTH_MB)


if __name__ == "__main__":
    soak()
