"""Runs the real `edgelid listen` for a benchmark, and watches what it says and uses."""

import itertools
import json
import os
import subprocess
import sys
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from tools.benchmarks.process_usage import cpu_s, family_of

Schedule = Iterable[tuple[float, Callable[[], object]]]

WARM_UP_S = 3


class Run:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.process = process
        self.finals_at_s = defaultdict[str, list[float]](list)
        self.provisionals_at_s = defaultdict[str, list[float]](list)
        self.faults = 0

    def read(self) -> None:
        assert self.process.stdout
        for record in map(json.loads, self.process.stdout):
            self.faults += record.get("cleared") is False and "Deaf" not in record["message"]
            if record.get("final") or record.get("probabilities"):  # not "no speech yet"
                kind = self.finals_at_s if record["final"] else self.provisionals_at_s
                kind[record["channel"]].append(time.monotonic())

    def write(self, data: bytes) -> None:
        assert self.process.stdin
        os.write(self.process.stdin.fileno(), data)

    def play(self, schedule: Schedule, for_s: float) -> float:
        """Do each thing at its time. Return the share of a core that the command took."""
        start_s, warm_s = time.monotonic(), None
        for at_s, action in itertools.takewhile(lambda each: each[0] < WARM_UP_S + for_s, schedule):
            if (early_s := start_s + at_s - time.monotonic()) > 0.001:
                time.sleep(early_s)
            action()
            if warm_s is None and at_s >= WARM_UP_S:
                warm_s = self.cpu_s()
        return (self.cpu_s() - (warm_s or 0)) / for_s

    def cpu_s(self) -> float:
        return sum(map(cpu_s, family_of(self.process.pid)))


@contextmanager
def listening(sources: Sequence[str], *options: str) -> Iterator[Run]:
    command = [sys.executable, "-m", "edgelid", "listen", "--sink", "jsonl,heartbeats=true"]
    command += [*options, *(f"--source={source}" for source in sources)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen(command, **pipes)  # type: ignore[call-overload]
    try:
        process.stdout.readline()  # it has started once it says anything
        run = Run(process)
        threading.Thread(target=run.read, daemon=True).start()
        yield run
    finally:
        process.kill()
        process.wait()


def delays_in_words(causes_at_s: Iterable[Sequence[float]], at_s: Iterable[Sequence[float]]) -> str:
    """How long each channel took from each cause to the first event after it."""
    delays_ms = [
        1000 * (events[place] - cause_s)
        for causes, events in zip(causes_at_s, at_s, strict=True)
        for cause_s, place in zip(causes, np.searchsorted(events, causes), strict=True)
        if place < len(events)
    ]
    if not delays_ms:
        return "none came"
    median, p99, most = np.percentile(delays_ms, [50, 99, 100])
    return f"median {median:.0f} ms, 99th percentile {p99:.0f} ms, longest {most:.0f} ms"
