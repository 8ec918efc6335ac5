"""The contract of sources and sinks. Both must work again after being closed and reopened."""

import itertools
from collections.abc import Mapping
from contextlib import closing
from typing import Any

import numpy as np

from edgelid import api
from edgelid.audio.samples import check_rate
from edgelid.plugin.settings import parse_settings

_CHUNKS_READ = 5
_CHANNEL = "torre ñ"


def check_source(factory: type[api.Source], settings: Mapping[str, Any] = {}) -> None:
    """Read a few chunks. Whatever the source listens to must be sending."""
    source = factory(parse_settings(settings, factory.Settings, factory.__name__))
    for _ in range(1 if source.finite else 2):
        with closing(source):
            source.open()
            chunks = list(filter(None, itertools.islice(source.chunks(), _CHUNKS_READ)))
        assert chunks, "the source gave no audio"
        for chunk in chunks:
            samples = chunk.audio.samples
            check_rate(chunk.audio.rate_hz)
            assert samples.ndim == 1 and samples.dtype == np.float32, "samples must be mono float32"
            assert np.isfinite(samples).all(), "samples must be finite"
            assert chunk.channel >= 1, "channels are counted from 1"


def check_sink(factory: type[api.Sink], settings: Mapping[str, Any] = {}) -> None:
    """Send it every type of event, and a decision of every status."""
    sink = factory(parse_settings(settings, factory.Settings, factory.__name__))
    for _ in range(2):
        with closing(sink):
            sink.open()
            for event in _events() + (_live_events() if sink.wants_live_audio else []):
                sink.send(event)
                sink.poll()
                sink.backlog()


def _live_events() -> list[api.Event]:
    """A transmission that changes its language and ends early, and one that is withdrawn."""
    audio = api.Audio(np.zeros(16_000, np.float32), 16_000)
    early = api.Decision(9, 10, False, api.Status.IDENTIFIED, "es", 0.9, {"es": 0.9, "en": 0.1})
    final = api.Decision(9, 10.5, True, api.Status.IDENTIFIED, "en", 0.9, {"es": 0.1, "en": 0.9})
    events: list[api.StreamEvent | api.Withdrawn] = [
        *(api.Opened(4, 9), api.Heard(4, audio), api.Decided(4, early)),
        *(api.Heard(4, audio), api.Decided(4, final)),
        *(api.Opened(5, 10.5), api.Heard(5, audio), api.Withdrawn(5)),
    ]
    return [api.Live(_CHANNEL, event) for event in events]


def _events() -> list[api.Event]:
    channel, probabilities = _CHANNEL, {"es": 0.9, "en": 0.06, api.OTHER: 0.04}
    decisions = [
        api.Decision(0, 1, False, api.Status.UNCERTAIN, None, 0.5, {"es": 0.5, "en": 0.5}),
        api.Decision(0, 3, True, api.Status.IDENTIFIED, "es", 0.9, probabilities),
        api.Decision(4, 6, True, api.Status.OTHER_LANGUAGE, None, 1.0, {"es": 0.0, api.OTHER: 1.0}),
        api.Decision(7, 8, True, api.Status.NO_SPEECH),
    ]
    audio = api.Audio(np.zeros(8000, np.float32), 8000)
    reports = [
        api.Report(
            channel, max(number, 1), 1.8e9, decision, audio=audio if decision.final else None
        )
        for number, decision in enumerate(decisions)
    ]
    return [
        api.Started((channel,), ("es", "en")),
        api.Heartbeat((api.ChannelHealth(channel, "deaf", None),), dropped=0),
        api.Level(channel, -30.0),
        *reports,
        api.Fault("source mic", "The device is gone."),
        api.Fault("source mic", "The device is back.", cleared=True),
        api.Heartbeat((api.ChannelHealth(channel, "ok", reports[-1]),), dropped=1),
    ]
