"""Senders that stop between calls. The clock is simulated, so that minutes take no time."""

import itertools
from collections import deque
from types import SimpleNamespace

import numpy as np
import pytest

from edgelid.host import PluginHost
from edgelid.live import deafness
from edgelid.live.config import ChannelConfig
from edgelid.live.faults import Faults
from edgelid_plugins.sources import rtp as rtp_source
from edgelid_plugins.sources import stdin
from tests.live.rig import free_port, rtp
from tools.simulation.rtp_radio import alaw_payloads

NOISE = np.random.default_rng(0).normal(0, 0.1, 8000 * 70).astype(np.float32)


def talk(duration_s):
    """Its level never holds."""
    samples = NOISE[: round(duration_s * 8000)]
    return samples * (0.1 + np.arange(len(samples), dtype=np.float32) // 1000 % 2)


class Wire:
    """Gives up each piece of data at its time, and keeps the time."""

    capacity_bytes = 1 << 16

    def __init__(self, arrivals, tail_s):
        self.now_s, self._arrivals = 0.0, deque(arrivals)
        self.end_s = self._arrivals[-1][0] + tail_s

    def monotonic(self):
        return self.now_s

    def sleep(self, duration_s):
        self.now_s += max(duration_s, 1e-6)

    def has_backlog(self):
        return bool(self._arrivals) and self._arrivals[0][0] <= self.now_s + 0.005

    def receive(self, timeout_s):
        if not self._arrivals or self._arrivals[0][0] > self.now_s + timeout_s:
            return self.sleep(timeout_s)
        at_s, data = self._arrivals.popleft()
        self.now_s = max(self.now_s, at_s)
        return data

    def read(self, timeout_s):
        data = self.receive(timeout_s)
        while data and len(data) < 60_000 and self.has_backlog():
            data += self.receive(1)
        return data

    def close(self):
        pass


@pytest.fixture
def hear(monkeypatch):
    def run(name, arrivals, tail_s=1.5, **settings):
        wire, faults, chunks = Wire(arrivals, tail_s), [], []
        for module in (rtp_source, stdin, deafness):
            monkeypatch.setattr(module, "time", wire)
        monkeypatch.setattr(stdin, "PipeReader", lambda *_: wire)
        monkeypatch.setattr(stdin, "sys", SimpleNamespace(stdin=SimpleNamespace(fileno=int)))
        own = {"address": free_port()} if name == "rtp" else {"format": "f32le"}
        source = PluginHost([]).build("source", name, own | settings)
        if name == "rtp":
            source.receive, source.has_backlog = wire.receive, wire.has_backlog
            source.open()
            source.close()
        ear = deafness.Deafness(ChannelConfig("a"), Faults(faults.append))
        for deliveries in source.deliveries([1]):
            ear.check(wire.now_s, 0)
            for delivery in deliveries:
                ear.note_delivery(delivery)
                chunks.append(delivery.chunk)
            if wire.now_s > wire.end_s:
                return SimpleNamespace(chunks=chunks, spans=spans(chunks), was_deaf=bool(faults))
        raise AssertionError("the source ended")

    return run


def spans(chunks):
    """The start and the length of each stretch between two closings of the squelch."""
    found, at_s = [], 0.0
    for is_shut, run in itertools.groupby(chunks, lambda chunk: chunk.carrier is False):
        length_s = sum(chunk.audio.duration_s for chunk in run)
        found += [(at_s, length_s)] if length_s and not is_shut else []
        at_s += length_s
    return np.array(found)


def packets(calls, gap_s, *, clock=True, marks=True, ssrcs=False, noise=False, squelch=None):
    """Calls in real time. Each flag is one way in which a sender may show the gaps."""
    at_s, stamp, numbers = 0.0, 2**32 - 4000, itertools.count(65500)
    for count, call in enumerate(calls):
        header = {"squelch": squelch, "ssrc": count * ssrcs}
        for place, payload in enumerate(alaw_payloads(call)):
            marker = marks and not place
            yield at_s, rtp(next(numbers), payload, timestamp=stamp, marker=marker, **header)
            at_s, stamp = at_s + 0.02, stamp + len(payload)
        if noise:
            yield at_s, rtp(next(numbers), b"\x40", kind=13, timestamp=stamp, **header)
        at_s, stamp = at_s + gap_s, stamp + clock * round(gap_s * 8000)


SENDERS = {
    "timestamp and marker": {},
    "timestamp": {"marks": False},
    "marker": {"clock": False},
    "arrival": {"clock": False, "marks": False},
    "comfort noise": {"noise": True},
    "ED-137 without keep-alives": {"squelch": 1},
    "new SSRC": {"clock": False, "marks": False, "ssrcs": True},
}


@pytest.mark.parametrize("gap_s", [0.4, 0.9, 2.5])
@pytest.mark.parametrize("sender", SENDERS)
def test_a_gap_in_rtp_ends_the_call_and_keeps_the_time(hear, sender, gap_s):
    heard = hear("rtp", packets([talk(2)] * 3, gap_s, **SENDERS[sender]))
    assert heard.spans == pytest.approx(
        np.array([(n * (2 + gap_s), 2) for n in range(3)]), abs=0.25
    )
    assert not any(chunk.loss for chunk in heard.chunks)


@pytest.mark.parametrize("sender", [each for each in SENDERS if each != "new SSRC"])
def test_a_breath_does_not(hear, sender):
    assert len(hear("rtp", packets([talk(1)] * 3, 0.2, **SENDERS[sender])).spans) == 1


def test_a_new_sender_is_a_new_call_even_with_no_gap(hear):
    assert hear("rtp", packets([talk(2)] * 2, 0, ssrcs=True)).spans[:, 1] == pytest.approx([2, 2])


@pytest.mark.parametrize(
    "network",
    [
        pytest.param(lambda at_s: 1.7 if 1 < at_s < 1.7 else at_s, id="stalls"),
        pytest.param(lambda at_s: None if 1 < at_s < 1.7 else at_s, id="loses"),
        pytest.param(lambda at_s: at_s // 0.5 * 0.5, id="comes in bursts"),
    ],
)
def test_the_network_does_not_end_a_call(hear, network):
    arrivals = [(network(at_s), data) for at_s, data in packets([talk(3.02)], 0)]
    assert len(hear("rtp", [each for each in arrivals if each[0] is not None]).spans) == 1


@pytest.mark.parametrize("step", [2**31 - 1, -(2**31), -8000])
def test_a_timestamp_that_leaps_is_a_new_call_and_no_long_silence(hear, step):
    arrivals = [(0, rtp(0, bytes(160))), (0.02, rtp(1, bytes(160), timestamp=step))]
    assert hear("rtp", arrivals).spans[:, 0] == pytest.approx([0, 0.37])


def test_quiet_rtp_is_deaf_unless_the_sender_is_known_to_pause(hear):
    def is_deaf(arrivals, **settings):
        return hear("rtp", arrivals, tail_s=30, **settings).was_deaf

    pausing = list(packets([talk(1)] * 2, 0.6))
    assert not is_deaf(pausing)
    assert is_deaf(pausing, max_quiet_s=10)
    assert is_deaf(packets([talk(1)], 0))
    assert is_deaf(packets([talk(1), talk(61)], 0.6))
    assert is_deaf([(0, rtp(65499, kind=123, squelch=0, ssrc=0)), *pausing])


def writes(calls, gap_s, block_s=0.05, speed=1, at_s=0.0):
    for call in calls:
        for start in range(0, len(call), step := round(block_s * 8000)):
            yield at_s, (block := call[start : start + step]).tobytes()
            at_s += len(block) / 8000 / speed
        at_s += gap_s


@pytest.mark.parametrize("block_s", [0.02, 0.25, 1.0])
@pytest.mark.parametrize("gap_s", [0.5, 1, 2, 30])
def test_a_pause_in_a_pipe_ends_the_call_and_is_not_deafness(hear, gap_s, block_s):
    heard = hear("stdin", writes([talk(3)] * 3, gap_s, block_s, at_s=20), tail_s=1000)
    assert heard.spans == pytest.approx(np.array([(n * (3 + gap_s), 3) for n in range(3)]), abs=0.1)
    assert not heard.was_deaf


def test_what_was_written_during_the_start_hides_no_later_pause(hear):
    assert len(hear("stdin", writes([talk(4)] * 3, 0.6, at_s=-2)).spans) == 3


@pytest.mark.parametrize("speed", [2, 1000])
def test_a_fast_writer_that_stalls_adds_nothing_to_its_audio(hear, speed):
    heard = hear("stdin", writes([talk(10)] * 3, 3, speed=speed), tail_s=15)
    assert heard.spans == pytest.approx(np.array([(0, 30)])) and not heard.was_deaf


@pytest.mark.parametrize("sound", [NOISE[:40_000], talk(62)], ids=["idle", "busy"])
def test_a_writer_with_no_squelch_may_stutter_but_is_deaf_once_it_stops(hear, sound):
    stuttering = hear("stdin", writes([sound, talk(2)], 1))
    assert len(stuttering.spans) == 1 and not stuttering.was_deaf
    assert hear("stdin", writes([sound], 0), tail_s=8).was_deaf


@pytest.mark.parametrize(("name", "send"), [("rtp", packets), ("stdin", writes)])
def test_alternating_calls_each_get_their_own_language(hear, engine, speech, name, send):
    calls = [speech[language].resampled(8000).samples for language in ("es", "en") * 2]
    stream = engine.stream(8000, provisional=False)
    chunks = hear(name, send(calls, 0.6)).chunks
    finals = [each for c in chunks for each in stream.feed(c.audio.samples, c.carrier)]
    assert [final.language for final in finals] == ["es", "en"] * 2
