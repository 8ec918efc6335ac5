"""A lasting change of language ends a transmission, whether the model streams or not."""

import itertools
import json

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

from edgelid import Decided, Engine, Heard, Opened, api
from edgelid.audio.samples import Audio
from tests.core.test_streaming import RATE_HZ, cut, model_of
from tools.simulation.joined import Call, Scene, joined

PITCH_HZ = {"es": 500, "en": 1800}


class PitchStream(api.StageStream):
    def feed(self, audio, is_last):
        """A low voice is Spanish. Each frame that is loud enough gives its vote."""
        frames = audio.samples[: len(audio.samples) // 80 * 80].reshape(-1, 80)
        loud = frames[frames.std(axis=1) > 0.02] if len(frames) else frames
        is_low = np.vecdot(loud[:, 1:], loud[:, :-1]) > 0.5 * np.vecdot(loud, loud)
        share = is_low.sum() / len(loud) if len(loud) else 0.5
        return api.Scores({"fit": 8 * np.float32([share, 1 - share])}, len(loud) / 100)


class Windowed(api.Scorer):
    def run(self, audio: api.Audio) -> api.Scores:
        return PitchStream().feed(audio, is_last=True)


class Streamed(api.Streaming, Windowed):
    def start(self):
        return PitchStream()


both_kinds = pytest.mark.parametrize("scorer", [Streamed, Windowed])


def talk(*turns):
    """From (language, seconds), where no language means a pause."""
    parts = []
    for language, duration_s in turns:
        time_s = np.arange(round(duration_s * RATE_HZ)) / RATE_HZ
        hz = PITCH_HZ.get(language, 0) * (1 + 0.2 * np.sin(17 * time_s))
        voice = np.sin(2 * np.pi * np.cumsum(hz) / RATE_HZ) * (0.3 + 0.25 * np.sin(25 * time_s))
        parts.append(voice)
    samples = np.concatenate(parts)
    return (samples + np.random.default_rng(0).normal(0, 0.005, len(samples))).astype(np.float32)


def decisions_of(engine, chunks, carrier=True, provisional=True, rate_hz=RATE_HZ):
    stream = engine.stream(rate_hz, provisional=provisional)
    return [each for chunk in chunks for each in stream.feed(chunk, carrier)] + stream.close()


def finals_of(*arguments, **options):
    return [each for each in decisions_of(*arguments, **options) if each.final]


@both_kinds
@pytest.mark.parametrize("carrier", [None, True])
@pytest.mark.parametrize("first_s", [3, 6.2, 7.4, 18.6])
def test_it_ends_in_the_pause_within_about_3_s(scorer, carrier, first_s):
    samples = talk(("es", first_s), (None, 0.3), ("en", 12))
    stream = Engine(model_of(scorer)).stream(RATE_HZ)
    soon = round((first_s + 0.3 + 4) * RATE_HZ)
    [first] = [each for each in stream.feed(samples[:soon], carrier) if each.final]
    *provisionals, second = stream.feed(samples[soon:], carrier) + stream.close()
    assert (first.language, second.language) == ("es", "en")
    assert first_s < first.end_s == pytest.approx(second.start_s) and first.end_s < first_s + 0.3
    assert {(each.final, each.language) for each in provisionals} == {(False, "en")}


@both_kinds
def test_it_needs_no_pause(scorer):
    first, second = finals_of(Engine(model_of(scorer)), [talk(("en", 9), ("es", 9))])
    assert (first.language, second.language) == ("en", "es") and abs(first.end_s - 9) < 1


@both_kinds
def test_a_short_call_between_two_others_is_found(scorer):
    samples = talk(
        ("es", 6), (None, 0.6), ("en", 1.8), (None, 0.6), ("es", 2), (None, 0.6), ("en", 2)
    )
    finals = finals_of(Engine(model_of(scorer)), [samples])
    assert [each.language for each in finals] == ["es", "en", "es", "en"]


@both_kinds
@pytest.mark.parametrize("pause_s", [0, 0.3, 0.7])
@pytest.mark.parametrize(("before_s", "after_s"), [(0, 7), (4, 4), (7, 0)])
def test_a_greeting_or_a_name_is_no_change(scorer, pause_s, before_s, after_s):
    pause = (None, pause_s)
    samples = talk(("en", before_s), pause, ("es", 1), pause, ("en", after_s))
    assert [each.language for each in finals_of(Engine(model_of(scorer)), [samples])] == ["en"]


EXCHANGE = talk(("es", 7), (None, 0.3), ("en", 4), (None, 0.6), ("es", 2.5))


@both_kinds
@settings(max_examples=8)
@given(st.sampled_from([8000, 11_025]), st.lists(st.floats(0, 1), max_size=40))
def test_the_next_transmission_gives_its_audio_from_its_own_start(scorer, rate_hz, cuts):
    engine, samples = Engine(model_of(scorer)), Audio(EXCHANGE, RATE_HZ).resampled(rate_hz).samples
    stream = engine.stream(rate_hz, audio=True)
    events = [event for chunk in cut(samples, cuts) for event in stream.push(chunk, True)]
    events += stream.finish()
    decisions = [event.decision for event in events if isinstance(event, Decided)]
    assert decisions == decisions_of(engine, [samples], rate_hz=rate_hz)
    finals, end_s = [], 0
    for _, (opened, *middle, last) in itertools.groupby(events, lambda event: event.transmission):
        assert isinstance(opened, Opened) and opened.start_s == pytest.approx(end_s)
        heard = np.concatenate([each.audio.samples for each in middle if isinstance(each, Heard)])
        start, end_s = round(opened.start_s * rate_hz), last.decision.end_s
        np.testing.assert_array_equal(heard, samples[start : start + len(heard)])
        assert start + len(heard) >= end_s * rate_hz - 1
        finals.append(last.decision)
    assert [each.language for each in finals] == ["es", "en", "es"]
    assert finals == finals_of(engine, [samples], provisional=False, rate_hz=rate_hz)


def test_a_stream_hears_again_only_what_came_after_a_change(monkeypatch):
    fed_s, feed = [], PitchStream.feed

    def counted(self, audio, is_last):
        fed_s.append(audio.duration_s)
        return feed(self, audio, is_last)

    monkeypatch.setattr(PitchStream, "feed", counted)
    finals_of(Engine(model_of(Streamed)), [talk(("es", 20), (None, 0.3), ("en", 20))])
    assert 40.3 < sum(fed_s) < 44


def test_neighbours_are_one_language():
    engine = Engine(model_of(Windowed))
    engine.policy = type(engine.policy)(0.8, {}, ("es", "en"), neighbours=[("es", "en")])
    assert len(finals_of(engine, [EXCHANGE])) == 1


@pytest.fixture(scope="module")
def calls(speech):
    return [Call(speech[name].resampled(RATE_HZ).samples, name) for name in ("es", "en")]


@pytest.mark.parametrize(
    "scene",
    [
        Scene("loud hiss", (0.6, 0.6), gap_hiss_dbfs=-24),
        Scene("a steady floor", (0.5, 0.5), floor_dbfs=-45),
        Scene("one carrier", (0.5, 0.5), floor_dbfs=-45, carrier=True),
    ],
    ids=lambda scene: scene.name,
)
def test_real_calls_keep_their_own_languages(engine, calls, scene):
    samples, spans_s = joined(calls * 3, scene, np.random.default_rng(0))
    finals = finals_of(engine, [samples], scene.carrier)
    assert [each.language for each in finals] == ["es", "en"] * 3
    assert np.allclose([(each.start_s, each.end_s) for each in finals], spans_s, atol=1)


@pytest.mark.parametrize("gap_s", [0.2, 2])
@pytest.mark.parametrize("order", [[0, 1], [0, 0, 0, 1, 1, 0]])
def test_a_whole_recording_gives_each_languages_seconds(engine, calls, order, gap_s):
    scene = Scene("a room", (gap_s, gap_s), floor_dbfs=-45)
    samples, _ = joined([calls[i] for i in order], scene, np.random.default_rng(0))
    decision = engine.identify(samples, RATE_HZ)
    said_s = {c.language: order.count(i) * len(c.samples) / RATE_HZ for i, c in enumerate(calls)}
    assert decision.seconds_by_language == pytest.approx(said_s, rel=0.2)
    assert (decision.status, decision.language) == ("uncertain", None)


def test_the_command_says_so_only_of_a_bilingual_file(run_edgelid, calls, tmp_path):
    for name, order in {"both": [0, 0, 1], "one": [0, 0, 0]}.items():
        scene, rng = Scene("a room", (0.2, 0.2), floor_dbfs=-45), np.random.default_rng(0)
        samples, _ = joined([calls[i] for i in order], scene, rng)
        soundfile.write(tmp_path / f"{name}.wav", samples, RATE_HZ)
    both, one = map(json.loads, run_edgelid("identify", "--json", tmp_path).stdout.splitlines())
    assert list(both["seconds_by_language"]) == ["es", "en"]
    assert one["language"] == "es" and "seconds_by_language" not in one
    *_, es, _, unit, en, _, _ = run_edgelid("identify", tmp_path / "both.wav").stdout.split()
    assert (es, unit, en) == ("es", "s,", "en")
