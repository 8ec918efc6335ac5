"""Stages that stream, alone and beside those that are run on windows."""

from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgelid import Decided, EdgelidError, Engine, Heard, Opened, api, testing
from edgelid.engine.scoring import Scoring
from edgelid.host import PluginHost
from edgelid.model.spec import ModelSpec, SegmenterSpec
from edgelid.model.stage_graph import Model
from edgelid.testing import toy_speech, toy_streams

RATE_HZ = toy_speech.RATE_HZ


class Sign(api.Streaming, api.Scorer):
    """Positive samples are Spanish. It holds back the last ten until it knows what follows."""

    def start(self):
        return SignStream()

    def run(self, audio: api.Audio) -> api.Scores:
        return self.start().feed(audio, is_last=True)


class SignStream(api.StageStream):
    def __init__(self):
        self.held = np.zeros(0, np.float32)

    def feed(self, audio, is_last):
        samples = np.concatenate([self.held, audio.samples])
        due, self.held = np.split(samples, [len(samples) if is_last else max(len(samples) - 10, 0)])
        share = np.count_nonzero(due > 0) / max(len(due), 1)
        return api.Scores({"fit": np.float32([share, 1 - share])}, len(due) / RATE_HZ)


class Shares(api.Classifier):
    def run(self, *scores):
        odds = np.exp(scores[0].values["fit"].astype(float))
        return dict(zip(self.languages, odds / odds.sum(), strict=True))


def model_of(*factories):
    """A chain of stages, ending in `Shares`."""
    kinds = {"frontend": api.Frontend, "recognizer": api.Recognizer, "scorer": api.Scorer}
    hooks, stages = {}, []
    for factory in (*factories, Shares):
        kind = next((k for k, base in kinds.items() if issubclass(factory, base)), "classifier")
        hooks.setdefault(kind, {})[factory.__name__] = factory
        earlier = stages[-1].name if stages else "audio"
        stages.append(api.StageSpec(factory.__name__, kind, factory.__name__, (earlier,)))
    host = PluginHost([])
    marked = {f"edgelid_{kind}s": hook_for(own) for kind, own in hooks.items()}
    host.register(SimpleNamespace(EDGELID_API_VERSION=1, **marked), "toys")
    fields = {"languages": ("es", "en"), "rate_hz": RATE_HZ, "segmenter": SegmenterSpec("energy")}
    return Model(ModelSpec(**fields, stages=tuple(stages)), host)


def hook_for(factories):
    return api.hookimpl(lambda: factories)


def decisions(model, chunks, explain=False):
    stream = Engine(model, explain=explain).stream(RATE_HZ)
    return [each for chunk in chunks for each in stream.feed(chunk, True)] + stream.close()


def cut(samples, shares):
    return np.split(samples, sorted(int(share * len(samples)) for share in shares))


@given(st.sampled_from([0.3, 0.48, 4.5, 7, 10, 23.4]), st.lists(st.floats(0, 1), max_size=30))
def test_a_streaming_stage_is_given_each_sample_exactly_once(duration_s, cuts):
    fed, endings = [], []

    class Spy(SignStream):
        def feed(self, audio, is_last):
            fed.append(audio.samples)
            endings.append(is_last)
            return super().feed(audio, is_last)

    class Spied(Sign):
        def start(self):
            return Spy()

    samples = np.random.default_rng(0).random(round(duration_s * RATE_HZ), np.float32) - 0.2
    *provisionals, final = decisions(model_of(Spied), cut(samples, cuts))
    np.testing.assert_array_equal(np.concatenate(fed), samples)
    assert endings == [False] * (len(endings) - 1) + [True]
    assert [each.end_s for each in provisionals] == pytest.approx(
        np.arange(0.48, duration_s + 0.01, 0.48)
    )
    share = np.mean(samples > 0)
    assert final.probabilities["es"] == pytest.approx(1 / (1 + np.exp(1 - 2 * share)), abs=1e-4)


@pytest.mark.parametrize("words", [5, 60])
def test_stages_on_windows_get_from_streaming_ones_what_they_would_have_got(words):
    samples = toy_speech.say(["mano", "seen"] * words, np.random.default_rng(0))
    rest = toy_speech.ToyDecoder, toy_speech.ToyScorer
    windowed = model_of(toy_speech.ToyFrontend, toy_speech.ToyAcousticModel, *rest)
    mixed = model_of(toy_streams.StreamingFrontend, toy_streams.StreamingAcousticModel, *rest)
    assert (len(windowed.schedule.streamed), len(mixed.schedule.streamed)) == (0, 2)
    for ours, theirs in zip(
        *(decisions(m, [samples], True) for m in (mixed, windowed)), strict=True
    ):
        assert (ours.end_s, ours.explanation) == (theirs.end_s, theirs.explanation)


def test_a_stage_that_could_stream_is_run_on_windows_after_one_that_cannot():
    stages = toy_speech.ToyFrontend, toy_streams.StreamingAcousticModel, toy_speech.ToyDecoder
    model = model_of(*stages, toy_speech.ToyScorer)
    samples = toy_speech.say(["mano"] * 5, np.random.default_rng(0))
    assert not model.schedule.streamed and decisions(model, [samples])[-1].likeliest == "es"


def test_any_stretch_is_judged_from_the_record(monkeypatch):
    scoring = Scoring(model_of(Sign))
    for sign in (1, 1, 1, -1, -1):
        scoring.add(np.full(RATE_HZ, sign, np.float32))
        scoring.judge()
    monkeypatch.setattr(SignStream, "feed", None)

    def spanish(start_s, end_s):
        return scoring.judge_recorded(start_s, end_s).probabilities.get("es")

    assert spanish(0, 3) > 0.7 > 0.3 > spanish(3, 5)
    assert spanish(2.5, 3.5) == pytest.approx(0.5, abs=0.01)
    assert spanish(6, 7) is None


@pytest.mark.parametrize("streams", [True, False])
def test_a_provisional_follows_the_last_seconds_and_spans_only_what_it_judged(streams):
    class Windowed(api.Scorer):
        def run(self, audio):
            return SignStream().feed(audio, is_last=True)

    samples = np.repeat(np.float32([1, -1]), [7 * RATE_HZ, 9 * RATE_HZ])
    *provisionals, final = decisions(model_of(Sign if streams else Windowed), [samples])
    assert provisionals[-1].start_s > 7 and max(p.end_s - p.start_s for p in provisionals) <= 5
    for each in (*provisionals, final):
        share = np.mean(samples[round(each.start_s * RATE_HZ) : round(each.end_s * RATE_HZ)] > 0)
        # A piece that lies partly in the stretch counts in part, wherever its samples change.
        expected = pytest.approx(1 / (1 + np.exp(1 - 2 * share)), abs=0.012 if streams else 1e-3)
        assert each.probabilities["es"] == expected


@given(st.sampled_from([8000, 11_025, 48_000]), st.lists(st.floats(0, 1), max_size=9))
def test_events_come_in_order_with_the_audio_as_it_was_fed(rate_hz, cuts):
    stream, rng = Engine(model_of(Sign)).stream(rate_hz, audio=True), np.random.default_rng(0)
    calls, events = [rng.random(n, np.float32) for n in (rate_hz + 1, 3 * rate_hz + 5, 7)], []
    for call in calls:
        events += [event for chunk in cut(call, cuts) for event in stream.push(chunk, True)]
        events += stream.push(call[:101], False)
    assert stream.finish() == []
    assert [event.transmission for event in events] == sorted(e.transmission for e in events)
    for number, call in enumerate(calls, 1):
        first, *middle, last = [event for event in events if event.transmission == number]
        assert isinstance(first, Opened) and first.start_s == last.decision.start_s
        assert last.decision.final
        assert not any(event.decision.final for event in middle if isinstance(event, Decided))
        heard = [event.audio for event in middle if isinstance(event, Heard)]
        assert {audio.rate_hz for audio in heard} == {rate_hz}
        np.testing.assert_array_equal(np.concatenate([audio.samples for audio in heard]), call)


@pytest.mark.parametrize("rate_hz", [8000, 16_000, 44_100])
def test_packets_that_wait_for_a_checkpoint_delay_no_decision(rate_hz):
    packets = np.split(np.random.default_rng(0).random(7 * rate_hz, np.float32) - 0.2, 350)
    # A stream that gives its audio passes each packet on at once.
    waiting, prompt = (Engine(model_of(Sign)).stream(rate_hz, audio=own) for own in (False, True))
    given = [waiting.feed(packet, True) for packet in packets]
    assert given == [prompt.feed(packet, True) for packet in packets] and any(given)
    assert waiting.close() == prompt.close()


@pytest.mark.parametrize(("second_sign", "is_heard_again"), [(1, False), (-1, True)])
def test_a_short_recording_is_heard_again_only_if_its_two_sides_differ(second_sign, is_heard_again):
    starts = []

    class Counted(Sign):
        def start(self):
            starts.append(self)
            return SignStream()

    call = np.abs(toy_speech.say(["mano"] * 30, np.random.default_rng(0)))[: 3 * RATE_HZ]
    samples = np.concatenate([call, np.zeros(2 * RATE_HZ), second_sign * call])
    Engine(model_of(Counted)).identify(samples + 1e-4 * second_sign, RATE_HZ)
    assert (len(starts) > 1) == is_heard_again


def test_a_transmission_found_by_ear_gives_its_own_stretch_of_the_input(engine, speech):
    samples = np.pad(speech["es"].samples, 3 * 16_000)
    stream = engine.stream(16_000, audio=True)
    events = [e for chunk in np.array_split(samples, 500) for e in stream.push(chunk)]
    heard = np.concatenate([event.audio.samples for event in events if isinstance(event, Heard)])
    final = events[-1].decision
    np.testing.assert_array_equal(
        heard, samples[round(final.start_s * 16e3) : round(final.end_s * 16e3)]
    )


@pytest.mark.parametrize(
    ("factory", "takes"),
    [
        (Sign, "audio"),
        (toy_streams.StreamingFrontend, "audio"),
        (toy_streams.StreamingAcousticModel, "features"),
    ],
)
def test_the_contract_accepts_a_sound_stream(factory, takes):
    testing.check_stage(factory, takes)


class Forgetful(SignStream):
    def feed(self, audio, is_last):
        return SignStream().feed(audio, is_last)


class Repeating(SignStream):
    def feed(self, audio, is_last):
        self.held = np.concatenate([self.held, audio.samples])
        return SignStream().feed(api.Audio(self.held, RATE_HZ), True)


class Crosstalk(SignStream):
    def __init__(self):
        pass

    held = property(lambda _: Crosstalk.common, lambda _, held: setattr(Crosstalk, "common", held))
    common = np.zeros(0, np.float32)


@pytest.mark.parametrize("stream", [Forgetful, Repeating, Crosstalk])
def test_the_contract_refuses_a_stream_that_loses_repeats_or_shares_samples(stream):
    class Faulty(Sign):
        def start(self):
            return stream()

    with pytest.raises(AssertionError, match="each input once"):
        testing.check_stage(Faulty, "audio")


def test_a_recognizer_that_streams_must_say_what_it_gives():
    class Vague(api.Streaming, api.Recognizer):
        start = run = lambda self, audio: None

    with pytest.raises(EdgelidError, match="'Vague' cannot stream"):
        model_of(Vague, toy_speech.ToyScorer)
