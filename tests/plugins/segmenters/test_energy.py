import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgelid.audio.files import read_audio
from edgelid_plugins.segmenters.energy import EnergySegmenter
from tools.simulation.traffic import RATE_HZ, RECEIVERS, Traffic, load_speech, with_exactly_one

SPEECH = load_speech()
PHRASE = 0.1 * SPEECH[0][:12000] / SPEECH[0][:12000].std()


def spans(*chunks):
    segmenter = EnergySegmenter(EnergySegmenter.Settings(), RATE_HZ)
    pieces = [piece for chunk in chunks for piece in segmenter.feed(chunk.astype(np.float32))]
    found, start = [], None
    for piece in pieces + segmenter.close():
        start = piece.start_sample if start is None else start
        if piece.is_last:
            found.append((start / RATE_HZ, (piece.start_sample + len(piece.samples)) / RATE_HZ))
            start = None
    return found


def noise(duration_s, level, seed=0):
    return np.random.default_rng(seed).normal(0, level, round(duration_s * RATE_HZ))


def on_carrier(*parts, hiss=0.01):
    samples = np.concatenate([noise(0.1, 0), *parts, noise(0.1, 0)])
    return samples + noise(len(samples) / RATE_HZ, hiss, seed=1)


def faded(samples):
    """It dies away as a voice does, and shows no hiss."""
    return samples * np.minimum(1, np.linspace(6, 0, len(samples))) ** 3


@pytest.mark.parametrize("receiver", RECEIVERS)
def test_an_hour_through_each_kind_of_receiver(receiver):
    traffic = Traffic(SPEECH, receiver, seed=1)
    sent = list(itertools.takewhile(lambda each: each.carrier_end_s < 3600, traffic))
    found = spans(*(each.samples for each in sent))
    assert with_exactly_one(sent, found) >= 0.98 * len(sent)
    assert len(found) <= 1.02 * len(sent)


@pytest.mark.parametrize("idle_level", [0, 3e-4, 0.01, 0.07])
def test_a_pause_does_not_split(idle_level):
    idle = noise(2, idle_level)
    [(start_s, end_s)] = spans(idle, on_carrier(PHRASE, noise(0.8, 0), PHRASE), idle)
    assert 1.8 < start_s <= 2.1 and 5.8 < end_s < 6.2


@pytest.mark.parametrize(("idle_level", "tail_s"), [(0, 0), (0, 0.2), (3e-4, 0.08), (0.07, 0)])
def test_a_quick_reply_is_a_new_transmission(idle_level, tail_s):
    call, tail = on_carrier(PHRASE), noise(tail_s, 0.1)
    idle, gap = noise(2, idle_level), noise(0.4, idle_level, seed=2)
    assert len(spans(idle, call, tail, gap, call / 3, tail, idle)) == 2


def test_lost_audio_does_not_split():
    assert len(spans(on_carrier(PHRASE), noise(0.1, 0), on_carrier(PHRASE))) == 1


@pytest.mark.parametrize("room_level", [0, 3e-4, 3e-3])
def test_clean_speech_is_not_chopped_at_pauses(speech, room_level):
    clips = [audio.resampled(RATE_HZ).samples for audio in speech.values()]
    samples = np.concatenate([np.pad(np.trim_zeros(clip), 800) for clip in clips[::-1]])
    assert len(spans(samples + noise(len(samples) / RATE_HZ, room_level))) == 1


def test_noise_is_no_transmission():
    rng, time_s = np.random.default_rng(0), np.arange(120 * RATE_HZ) / RATE_HZ
    hiss, quiet = noise(120, 0.01), noise(3, 0.01)
    sounds = {
        "silence": 0 * hiss,
        "hiss": hiss,
        "rumble": np.cumsum(hiss) / 100,
        "hum": hiss / 10 + 0.3 * np.sin(2 * np.pi * 50 * time_s),
        "fading": hiss * 10 ** (0.5 * np.sin(time_s)),
        "steps": hiss * np.repeat(10 ** rng.uniform(-1, 1, 120), RATE_HZ),
        "clicks": hiss + (np.arange(len(hiss)) % 7001 == 0),
        "squelch tails": hiss * 10 * (time_s % 2 < 0.12),
    }
    assert [
        name for name, sound in sounds.items() if any(s < 119 for s, _ in spans(sound, quiet))
    ] == []


@given(st.sampled_from(RECEIVERS), st.integers(0, 999), st.integers(1, 600), st.integers(-3, 20))
def test_neither_chunking_nor_gain_moves_a_boundary(receiver, seed, count, gain_bits):
    samples = np.concatenate(
        [each.samples for each in itertools.islice(Traffic(SPEECH, receiver, seed), 2)]
    )
    cuts = np.sort(np.random.default_rng(seed).integers(len(samples), size=count))
    whole = spans(samples)
    assert spans(*np.split(samples, cuts)) == whole
    assert np.allclose(spans(samples * 2.0**gain_bits), whole, atol=0.3)


@pytest.mark.parametrize("length_s", [1, 2, 60])
def test_real_radio_that_starts_in_mid_speech_is_kept(shared, length_s):
    kept = []
    for path in sorted((shared / "speech/dev-atc").rglob("*.*"))[::4]:
        samples = read_audio(path).resampled(RATE_HZ).samples[: length_s * RATE_HZ]
        kept.append(sum(end - start for start, end in spans(samples)) * RATE_HZ / len(samples))
    assert min(kept) > 0 and np.mean(kept) > 0.95


def test_dead_air_ends_a_signal_that_fades_out():
    assert len(spans(noise(1, 0), faded(PHRASE), noise(0.4, 0), PHRASE, noise(2, 0))) == 2


def test_an_unclear_end_is_taken_as_the_channel_has_ended_others():
    def last_two(*earlier):
        gap = noise(0.4, 0)
        parts = [part for each in (*earlier, faded(PHRASE), PHRASE) for part in (each, gap)]
        samples = np.concatenate([noise(1, 0), *parts])
        after_s = (len(samples) - 2 * len(PHRASE)) / RATE_HZ
        return [s for s in spans(samples + noise(len(samples) / RATE_HZ, 3e-4)) if s[1] > after_s]

    assert len(last_two(*[on_carrier(PHRASE)] * 3)) == 2
    assert len(last_two(*[faded(PHRASE)] * 3)) == 1


def test_a_pause_in_a_very_clean_signal_does_not_split():
    call, gap = on_carrier(PHRASE), noise(0.5, 0)
    clean = on_carrier(PHRASE, noise(0.8, 0), PHRASE, hiss=1e-4)
    assert len(spans(call, gap, call, gap, clean, gap)) == 3


def test_a_squelch_that_is_taken_away_is_forgotten():
    squelched = [on_carrier(PHRASE), noise(1, 0)] * 5
    noisy = [noise(2, 1e-3), on_carrier(PHRASE), noise(2, 1e-3)]
    noisy += [on_carrier(PHRASE), noise(0.4, 1e-3)] * 3
    assert len(spans(*squelched, *noisy)) == 9


@pytest.mark.parametrize("length_s", [0.25, 0.5])
def test_a_clip_of_one_word_is_kept_whole(length_s):
    word = PHRASE[: round(length_s * RATE_HZ)]
    [(start_s, end_s)] = spans(word + noise(length_s, 0.01))
    assert start_s == 0 and end_s > length_s - 0.02


@pytest.mark.parametrize("line_level", [0, 3e-4])
def test_real_calls_0_4_s_apart_are_told_apart(shared, line_level):
    paths = sorted((shared / "speech/dev-atc").rglob("*.*"))
    calls = [np.pad(read_audio(path).resampled(RATE_HZ).samples, (0, 3200)) for path in paths]
    found = spans(*(call + noise(len(call) / RATE_HZ, line_level) for call in calls))
    gaps_s = np.cumsum([len(call) for call in calls]) / RATE_HZ - 0.2
    run_on = [at_s for at_s in gaps_s if any(s < at_s - 0.3 and at_s + 0.3 < e for s, e in found)]
    assert len(run_on) <= 0.01 * len(calls)
    assert len(found) + len(run_on) <= 1.01 * len(calls)
