import itertools
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from edgelid.audio.samples import Audio
from edgelid.engine.checkpoints import MAX_TRANSMISSION_S
from edgelid.engine.speech_finder import SpeechFinder
from edgelid.live.channel import Channel, Shared
from edgelid.live.config import ChannelConfig
from edgelid.live.faults import Faults
from edgelid.plugin.chunk import Chunk
from edgelid.plugin.idle import IDLE_SLACK_S, IdleGate
from tools.simulation.traffic import RATE_HZ, RECEIVERS, Traffic, load_speech, with_exactly_one


def traffic_audio(receiver, count, mean_gap_s=0.5):
    sent = list(itertools.islice(Traffic(load_speech(), receiver, mean_gap_s=mean_gap_s), count))
    return sent, np.concatenate([each.samples for each in sent])


def decisions(engine, chunks, rate_hz, carrier=None):
    stream = engine.stream(rate_hz)
    return [each for chunk in chunks for each in stream.feed(chunk, carrier)] + stream.close()


@settings(max_examples=12)
@given(
    receiver=st.sampled_from(RECEIVERS),
    rate_hz=st.sampled_from([8000, 16000, 44100]),
    carrier=st.sampled_from([None, None, True]),
    count=st.sampled_from([1, 7, 1500]),
    seed=st.integers(0, 999),
)
def test_chunking_changes_no_decision(engine, receiver, rate_hz, carrier, count, seed):
    samples = Audio(traffic_audio(receiver, 2)[1], RATE_HZ).resampled(rate_hz).samples
    cuts = np.sort(np.random.default_rng(seed).integers(len(samples), size=count))
    whole = decisions(engine, [samples], rate_hz, carrier)
    assert whole[-1].final
    assert decisions(engine, np.split(samples, cuts), rate_hz, carrier) == whole


@pytest.mark.parametrize(
    ("receiver", "rate_hz"),
    [("squelch", 48000), ("squelch-and-line-noise", 16000), ("open-am", 8000)],
)
@pytest.mark.parametrize("offset", [0, 0.3])
def test_decisions_come_in_time(engine, receiver, rate_hz, offset):
    """In audio time, in the blocks that a sound card gives. 50 ms is left for the rest."""
    sent, samples = traffic_audio(receiver, 12, mean_gap_s=3)
    samples = Audio(samples, RATE_HZ).resampled(rate_hz).samples
    if receiver != "squelch":
        samples += offset * (1 + 0.01 * np.sin(2 * np.pi * 50 / rate_hz * np.arange(len(samples))))
    shared = Shared(Faults(print), itertools.count(1), keep_audio=False)
    channel, gate = Channel(ChannelConfig("a"), engine, shared), IdleGate()
    given_at, end, idle_blocks = [], 0, 0
    while (start := end) < len(samples):
        idle_blocks += gate.is_idle
        end += round(rate_hz * (IDLE_SLACK_S if gate.is_idle else 0.05))
        for due in gate.admit(Chunk(Audio(samples[start:end], rate_hz))):
            given_at += [(report.decision.final, end / rate_hz) for report in channel.feed(due)]
    assert idle_blocks
    longer_s = 0.05 if rate_hz == 16_000 else 0  # the resampler holds more back at this rate
    for each in sent[:-1]:
        unknown_squelch_s = 0.2 if each is sent[0] else 0
        own = [
            (final, at_s)
            for final, at_s in given_at
            if each.carrier_start_s < at_s < each.carrier_end_s + 0.3 + longer_s + unknown_squelch_s
        ]
        assert [final for final, _ in own] == [False] * (len(own) - 1) + [True]
        if each.first_pause_s - each.speech_start_s > 1:
            assert own[0][1] < each.speech_start_s + 0.95 + longer_s


@pytest.mark.parametrize("receiver", RECEIVERS)
def test_traffic_gets_one_final_for_each_transmission(engine, receiver):
    traffic = Traffic(load_speech(), receiver, seed=2)
    sent = list(itertools.takewhile(lambda each: each.carrier_end_s < 400, traffic))
    given_out = decisions(engine, [each.samples for each in sent], RATE_HZ)
    finals_s = [(each.start_s, each.end_s) for each in given_out if each.final]
    assert with_exactly_one(sent, finals_s) >= 0.98 * len(sent)
    assert len(finals_s) <= 1.02 * len(sent)


def test_an_open_transmission_keeps_only_its_own_audio_and_the_encoders_memory(engine):
    samples = np.tile(load_speech()[0], 3)[: 9 * RATE_HZ]
    stream = engine.stream(RATE_HZ, provisional=False)
    tracemalloc.start()
    for packet in samples.reshape(-1, 160):
        stream.feed(packet)
    kept_bytes = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    encoder_bytes = 8 * 48 * 384 * 4  # four layers' keys and values
    assert not stream.is_idle and kept_bytes < encoder_bytes + 2 * samples.nbytes


def test_a_signalled_carrier_overrules_the_segmenter(engine, word):
    stream, quiet = engine.stream(8000), np.zeros(8000, np.float32)
    assert stream.feed(word, carrier=False) == []
    early = stream.feed(np.concatenate([word, quiet, quiet, word]), carrier=True)
    [final] = stream.feed(quiet[:0], carrier=False)
    assert early[0].end_s - early[0].start_s <= 1 and not any(each.final for each in early)
    assert (final.final, final.start_s, final.end_s) == (True, 0.5, 3.5)
    assert stream.close() == []


def test_a_carrier_that_comes_up_early_still_gets_a_prompt_provisional(engine, speech):
    samples = np.pad(speech["es"].resampled(8000).samples[1600:], (8000, 0))
    first = next(each for each in decisions(engine, [samples], 8000, True) if each.probabilities)
    assert not first.final and first.end_s <= 2


def test_a_stuck_carrier_is_cut(engine, word):
    given_out = decisions(engine, [word] * (2 * MAX_TRANSMISSION_S + 4), 8000, carrier=True)
    spans = [(each.start_s, each.end_s) for each in given_out if each.final]
    assert spans == [(0, MAX_TRANSMISSION_S), (MAX_TRANSMISSION_S, MAX_TRANSMISSION_S + 2)]


@pytest.mark.parametrize("rate_hz", [16_000, 44_100, 48_000])
def test_resampling_holds_little_audio_back(engine, rate_hz):
    finder = SpeechFinder(engine.model, rate_hz)
    for blocks in range(1, 100):
        finder.feed(np.zeros(rate_hz // 100, np.float32))
        assert blocks / 100 - finder.position / engine.model.spec.rate_hz < 0.12
