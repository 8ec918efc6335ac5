import re

import numpy as np
import pytest
import soxr
from hypothesis import given, settings
from hypothesis import strategies as st

from edgelid import EdgelidError, Engine, Status
from edgelid.api import non_speech
from edgelid.training.radio import RadioChannel

RATE_HZ = 16_000
both_languages = pytest.mark.parametrize("language", ["es", "en"])


def silence(duration_s):
    return np.zeros(int(duration_s * RATE_HZ), np.float32)


def streamed(engine, chunks, rate_hz=RATE_HZ):
    stream = engine.stream(rate_hz)
    return [decision for chunk in chunks for decision in stream.feed(chunk)] + stream.close()


@both_languages
@pytest.mark.parametrize("rate_hz", [8000, 11_025, 44_100, 96_000])
def test_the_rate_does_not_matter(engine, speech, language, rate_hz):
    decision = engine.identify(speech[language].resampled(rate_hz).samples, rate_hz)
    assert (decision.status, decision.language) == ("identified", language)
    assert decision.confidence == decision.probabilities[language]
    assert sum(decision.probabilities.values()) == pytest.approx(1)


@both_languages
@pytest.mark.parametrize(
    "change",
    {
        "very quiet": lambda x: x * 0.003,
        "clipped": lambda x: (x * 20).clip(-1, 1),
        "off-centre": lambda x: x * 0.3 + 0.5,
        "16 bits in int32": lambda x: (x * 32767).astype(np.int32),
        "int16": lambda x: (x * 32767).astype(np.int16),
        "uint8": lambda x: (x * 127 + 128).astype(np.uint8),
        "floats at int16 scale": lambda x: x.astype(float) * 32767,
        "a list": lambda x: x.tolist(),
        "one column": lambda x: x[:, None],
        "stereo that cancels": lambda x: np.column_stack([x, -x]),
        "the same beside a dead channel": lambda x: np.column_stack([0 * x, x, -x]),
        "after long silence": lambda x: np.concatenate([silence(40), x]),
        "after long tones": lambda x: np.concatenate([beeps(40), x]),
    }.items(),
    ids=lambda change: change[0],
)
def test_the_form_of_the_samples_does_not_matter(engine, speech, language, change):
    assert engine.identify(change[1](speech[language].samples), RATE_HZ).language == language


def beeps(duration_s):
    time_s = np.arange(duration_s * RATE_HZ) / RATE_HZ
    return (0.3 * np.sin(2 * np.pi * 1000 * time_s) * (time_s % 1 < 0.5)).astype(np.float32)


@both_languages
def test_speech_survives_the_radio(engine, speech, language):
    radio, rng = RadioChannel(RATE_HZ), np.random.default_rng(0)
    heard = [radio.transmit(speech[language].samples, rng) for _ in range(10)]
    assert [engine.identify(x, RATE_HZ).language for x in heard].count(language) >= 9


@pytest.mark.parametrize(
    "samples",
    [
        silence(0),
        silence(0.001),
        silence(5),
        beeps(3),
        np.pad(np.tile([0.9, -0.9, 0, 0], 400), 8000),
    ],
    ids=["nothing", "an instant", "silence", "beeps", "a click"],
)
def test_no_speech(engine, samples):
    decision = engine.identify(samples, RATE_HZ)
    assert (decision.status, decision.language, decision.probabilities) == ("no_speech", None, {})


def test_radio_noises_get_no_language(engine):
    rng = np.random.default_rng(0)
    decisions = [engine.identify(non_speech(3, 8000, [], rng), 8000) for _ in range(40)]
    assert {decision.language for decision in decisions} == {None}


@pytest.mark.parametrize(
    ("samples", "rate_hz", "cause"),
    [
        (np.array([0.1, np.nan]), RATE_HZ, "NaN"),
        (np.array([0.1, np.inf]), RATE_HZ, "infinite"),
        (np.zeros((2, RATE_HZ)), RATE_HZ, r"\(frames, channels\)"),
        (np.zeros((4, 4, 4)), RATE_HZ, "shaped"),
        ("tower.wav", RATE_HZ, "not audio"),
        (bytearray(16_000), RATE_HZ, "frombuffer"),
        ((silence(1), RATE_HZ), RATE_HZ, "not audio"),
        (silence(1), 16, "sample rate"),
        (silence(1), "16000", "sample rate"),
    ],
)
def test_bad_samples_are_refused(engine, samples, rate_hz, cause):
    with pytest.raises(EdgelidError, match=cause):
        engine.identify(samples, rate_hz)


def test_a_long_recording_is_judged_by_all_of_its_speech(engine, speech):
    samples = np.concatenate([speech["es"].samples, *[speech["en"].samples] * 8])
    assert engine.identify(samples, RATE_HZ).language == "en"


@pytest.fixture(scope="module")
def exchange(speech):
    return np.concatenate([silence(1), speech["es"].samples, silence(2), speech["en"].samples])


def test_a_stream_gives_provisionals_then_one_final_for_each_transmission(engine, exchange):
    decisions = streamed(engine, [exchange])
    assert re.fullmatch(r"(p{7,9}F){2}", "".join("pF"[decision.final] for decision in decisions))
    assert [decision.language for decision in decisions if decision.final] == ["es", "en"]
    assert decisions[0].end_s - decisions[0].start_s <= 0.5
    assert decisions[0].start_s == pytest.approx(1.1, abs=0.3)


@settings(max_examples=15)
@given(st.lists(st.floats(0, 1), max_size=60), st.sampled_from([8000, 16_000, 44_100]))
def test_chunking_changes_no_decision(engine, exchange, cuts, rate_hz):
    samples = soxr.resample(exchange, RATE_HZ, rate_hz)
    chunks = np.split(samples, sorted(int(cut * len(samples)) for cut in cuts))
    assert streamed(engine, chunks, rate_hz) == streamed(engine, [samples], rate_hz)


def test_a_stream_does_not_keep_the_callers_buffer(engine, speech):
    samples = speech["es"].resampled(8000).samples
    buffer = np.empty(400, np.float32)

    def refilled():
        for start in range(0, len(samples) - 399, 400):
            buffer[:] = samples[start : start + 400]
            yield buffer

    whole = samples[: len(samples) // 400 * 400]
    assert streamed(engine, refilled(), 8000) == streamed(engine, [whole], 8000)


def test_languages_limit_the_answers(engine, speech):
    closed = Engine(engine.model, languages=["ES", "en-GB"])
    assert set(closed.identify(speech["es"].samples, RATE_HZ).probabilities) == {"es", "en"}
    only_spanish = Engine(engine.model, languages=["es"])
    assert only_spanish.identify(speech["en"].samples, RATE_HZ).status == Status.OTHER_LANGUAGE
    with pytest.raises(EdgelidError, match="does not know 'fr'"):
        Engine(engine.model, languages=["fr"])


def test_priors_shift_the_odds_and_even_odds_are_uncertain(engine, speech):
    samples = speech["es"].samples
    plain = engine.identify(samples, RATE_HZ).probabilities
    decision = Engine(engine.model, priors={"en": plain["es"] / plain["en"]}).identify(
        samples, RATE_HZ
    )
    assert decision.probabilities["en"] == pytest.approx(decision.probabilities["es"])
    assert (decision.status, decision.language) == (Status.UNCERTAIN, None)


@pytest.mark.parametrize("method", ["feed", "close"])
def test_a_segmenter_that_raises_is_named(engine, speech, monkeypatch, method):
    segmenter = type(engine.model.new_segmenter())
    monkeypatch.setattr(segmenter, method, lambda *_: 1 / 0)
    with pytest.raises(EdgelidError, match="segmenter 'energy' of edgelid failed: ZeroDivision"):
        engine.identify(speech["es"].samples, speech["es"].rate_hz)


def test_explaining_changes_no_probability(engine, speech):
    plain = engine.identify(speech["es"].samples, RATE_HZ)
    explained = Engine(engine.model, explain=True).identify(speech["es"].samples, RATE_HZ)
    assert explained.probabilities == pytest.approx(plain.probabilities, rel=1e-3)
    assert all(explained.explanation["tokens"].values())


def test_the_threshold_and_the_pause_can_be_set(speech):
    samples = np.concatenate([speech["es"].samples, silence(0.7), speech["es"].samples])
    samples += np.random.default_rng(0).normal(0, 0.003, len(samples))

    def finals(**options):
        return [each.status for each in streamed(Engine.load(**options), [samples]) if each.final]

    assert finals(max_pause_s=3) == ["identified"]
    assert finals(max_pause_s=0.5, min_confidence=1) == ["uncertain"] * 2
    with pytest.raises(EdgelidError, match="min_confidence cannot be 80"):
        Engine.load(min_confidence=80)
