"""What the service gives to sinks that ask for live audio, and only to those."""

import itertools
import threading

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from edgelid import api
from edgelid.live import live_queue
from edgelid.live.channel import Channel, Shared
from edgelid.live.config import ChannelConfig
from edgelid.live.faults import Faults
from edgelid.live.outbox import Outbox
from edgelid.plugin.chunk import Delivery
from tests.live.rig import PATIENCE_S, wait_until
from tests.routing.calls import RATE_HZ, call, samples_of


def follower(received, before_each=lambda event: None):
    class Follower(api.Sink):
        wants_live_audio = True

        def send(self, event):
            if isinstance(event, api.Live):
                before_each(event.event)
                received.append(event.event)

    return Follower


def finished(received):
    decided = [event for event in list(received) if isinstance(event, api.Decided)]
    return [event.transmission for event in decided if event.decision.final]


def test_live_audio_is_the_sources_own_and_other_sinks_see_nothing_new(rig, speech, tmp_path):
    samples = np.pad(speech["es"].resampled(48_000).samples, 24_000)
    soundfile.write(tmp_path / "a.wav", samples, 48_000, "FLOAT")
    received, clips = [], []

    class Keeper(api.Sink):
        wants_audio = True

        def send(self, event):
            clips.append(event)

    running = rig(follower=follower(received), keeper=Keeper)
    assert running.start([f"file:{tmp_path}/a.wav"], ["follower", "keeper"]).join() is None
    final = received[-1].decision
    assert received[0] == api.Opened(1, final.start_s)
    span = slice(round(final.start_s * 48_000), round(final.end_s * 48_000))
    assert np.array_equal(samples_of(received), samples[span])
    assert not any(isinstance(event, api.Live) for event in running.events + clips)
    [audio] = [event.audio for event in clips if getattr(event, "audio", None)]
    assert audio.rate_hz == running.setup.model.spec.rate_hz
    assert audio.duration_s == pytest.approx(final.end_s - final.start_s, abs=1e-3)


def test_a_finals_audio_is_cut_to_its_span(engine, monkeypatch):
    events = call(1, "es", "es", "es", end=24_000) + call(2, "en", "en", start=24_000)
    monkeypatch.setattr(Channel, "_push", lambda *_: events)
    channel = Channel(ChannelConfig("a"), engine, Shared(Faults(print), itertools.count(1), True))
    reports = channel.feed(Delivery(api.Chunk(api.Audio(np.zeros(1, "f"), RATE_HZ)), False))
    assert [report.audio.duration_s for report in reports if report.audio] == [1.5, 2.0]


@given(st.lists(st.sampled_from(["a", "a", "a", "b", "take", "take", "fail"]), max_size=150))
def test_each_transmission_comes_whole_or_is_withdrawn_and_counted(steps):
    outbox, numbers, sent, taken = Outbox(10, live=True), itertools.count(1), {}, {}
    flows = {"a": [], "b": []}

    def take():
        if live := outbox.take(0, 0):
            taken.setdefault(live.event.transmission, []).append(live.event)
            if finished([live.event]):
                outbox.note_delivered(live)
        return live

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(live_queue, "MAX_WAITING_BYTES", 200_000)
        for step in steps:
            if step == "take":
                take()
            elif step == "fail":
                outbox.withdraw_begun()
            else:
                if not flows[step]:
                    number = next(numbers)
                    sent[number] = call(number, "es", "es")
                    flows[step] = list(sent[number])
                outbox.put(api.Live(step, flows[step].pop(0)))
            assert outbox.live_bytes <= 200_000
        for channel, rest in flows.items():
            for event in rest:
                outbox.put(api.Live(channel, event))
    while take():
        pass
    whole = [n for n, events in taken.items() if list(map(id, events)) == list(map(id, sent[n]))]
    assert all(taken[n][-1] == api.Withdrawn(n) for n in taken.keys() - whole)
    assert len(whole) + outbox.dropped == len(sent)


def test_a_stuck_sink_loses_the_oldest_calls_and_holds_up_no_other(rig, word, monkeypatch):
    monkeypatch.setattr(live_queue, "MAX_WAITING_BYTES", 3.5 * word.nbytes)
    received, is_free = [], threading.Event()
    running = rig(stuck=follower(received, lambda _: is_free.wait(PATIENCE_S)))
    running.start(sinks=["stuck"])
    for _ in range(8):
        running.transmit(word)
    running.finals(8)
    running.fault("sink stuck queue")
    is_free.set()
    wait_until(lambda: 8 in finished(received))
    assert f"sink stuck: {8 - len(finished(received))}" in str(running.stop())
    assert finished(received) in ([7, 8], [6, 7, 8])


def test_a_sink_that_raises_in_mid_call_gets_no_call_with_a_hole(rig, word):
    def trip(event):
        if isinstance(event, api.Heard) and event.transmission == 1:
            raise OSError("unplugged")

    received = []
    running = rig(flaky=follower(received, trip)).start(sinks=["flaky"])
    running.transmit(word)
    running.transmit(word)
    assert wait_until(lambda: finished(received)) == [2]
    assert received[1] == api.Withdrawn(1)
    assert np.array_equal(samples_of(received), word)
    assert "sink flaky: 1" in str(running.stop())
