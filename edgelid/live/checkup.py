"""Tries each part of a site once, as an installer would."""

import math
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np

from edgelid.audio.samples import Samples
from edgelid.decision import MANY_CLASSES
from edgelid.live.config import Config
from edgelid.live.faults import describe
from edgelid.live.setup import Input, Setup
from edgelid.plugin.endpoints import Sink

LISTEN_S = 3.0
_QUIET_DBFS = -50
_MAX_CLIPPED_SHARE = 0.005
_TRANSMISSION_S = 4.5
_COMFORTABLE_LOAD = 0.5


@dataclass(frozen=True)
class Finding:
    verdict: Literal["ok", "warn", "FAIL"]
    part: str
    detail: str


def check_setup(read_config: Callable[[], Config]) -> Iterator[Finding]:
    try:
        setup = Setup(read_config())
    except Exception as error:
        yield Finding("FAIL", "config", describe(error))
        return
    yield Finding("ok", "config", f"channels: {', '.join(each.name for each in setup.channels)}")
    checks = {"model": partial(_check_model, setup)}
    checks |= {f"source {name}": partial(_check_input, each) for name, each in setup.inputs.items()}
    checks |= {f"sink {name}": partial(_check_sink, sink) for name, sink in setup.sinks.items()}
    for part, check in checks.items():
        try:
            yield from check(part)
        except Exception as error:
            yield Finding("FAIL", part, describe(error))


def _check_model(setup: Setup, part: str) -> Iterator[Finding]:
    model, engine = setup.model, next(iter(setup.engines.values()))
    count = len(setup.languages)
    languages = f"{count} languages" if count > MANY_CLASSES else ", ".join(setup.languages)
    yield Finding("ok", part, f"{setup.config.model}, for {languages}")
    rate_hz = model.spec.rate_hz
    noise = np.random.default_rng(0).normal(0, 0.1, round(_TRANSMISSION_S * rate_hz))
    times_s = []
    for _ in range(5):  # by the wall clock, so that other programs' load counts
        stream, start_s = engine.stream(rate_hz), time.monotonic()
        stream.feed(noise, carrier=True)
        stream.close()
        times_s.append(time.monotonic() - start_s)
    load = len(setup.channels) * float(np.median(times_s)) / _TRANSMISSION_S
    detail = f"{load:.1%} of one core with every channel busy"
    if load < _COMFORTABLE_LOAD:
        yield Finding("ok", "cpu", detail)
    else:
        yield Finding("warn" if load < 1 else "FAIL", "cpu", f"{detail}. Use fewer channels.")


def _check_input(each: Input, part: str) -> Iterator[Finding]:
    heard: dict[int, list[Samples]] = defaultdict(list)
    signalled, losses, heard_s = set(), set(), 0.0
    with closing(each.source) as source:
        source.open()
        deadline_s = time.monotonic() + LISTEN_S
        for chunk in source.chunks():
            if chunk and len(chunk.audio.samples):
                heard[chunk.channel].append(chunk.audio.samples)
                heard_s += chunk.audio.duration_s / len(heard)
                signalled |= {chunk.channel} if chunk.carrier is False else set()
            losses |= {chunk.loss} if chunk and chunk.loss else set()
            if time.monotonic() > deadline_s or heard_s > 10 * LISTEN_S:
                break
    yield Finding("ok", part, "opens")
    yield from (Finding("warn", part, f"Audio was lost: {loss}.") for loss in sorted(losses))
    for number, channel in each.channels.items():
        yield _judge_level(f"channel {channel.name}", heard[number], number in signalled)


def _judge_level(part: str, pieces: list[Samples], has_squelch: bool) -> Finding:
    if not pieces:
        return Finding("FAIL", part, f"No audio in {LISTEN_S:g} s. Check what feeds it.")
    samples = np.concatenate(pieces)
    if not np.ptp(samples):
        if has_squelch:
            return Finding("ok", part, "alive, with the squelch shut")
        return Finding("FAIL", part, "Only digital silence. Unmute the input, or make a call.")
    peak_dbfs = 20 * math.log10(np.abs(samples - samples.mean()).max())
    if np.mean(np.abs(samples) > 0.98) > _MAX_CLIPPED_SHARE:
        return Finding("warn", part, "It clips. Turn the input down.")
    if peak_dbfs < _QUIET_DBFS:
        return Finding(
            "warn", part, f"Peak {peak_dbfs:.0f} dBFS. Try during a call, or turn it up."
        )
    return Finding("ok", part, f"peak {peak_dbfs:.0f} dBFS")


def _check_sink(sink: Sink, part: str) -> Iterator[Finding]:
    with closing(sink):
        sink.open()
        faults = sink.backlog().faults
    yield from (Finding("FAIL", f"{part} {name}", message) for name, message in faults.items())
    if not faults:
        yield Finding("ok", part, "opens")
