import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgelid import Decided, Engine, Heard, Opened, Routed, Router, Withdrawn
from tests.routing.calls import RATE_HZ, call, ramp, samples_of

ANSWERS = st.lists(st.sampled_from(["es", "en", "es?", "other", None]), min_size=1, max_size=5)


def test_audio_is_held_until_the_language_is_sure_and_then_follows_live():
    router = Router()
    given = [router.push([event]) for event in call(1, "es?", "es", "en?", "es")]
    assert [[type(event) for event in step] for step in given] == [
        *([], [], [], []),
        [Routed, Heard, Heard],
        *([Heard], [], [Heard], [Decided]),
    ]


def test_a_wrong_early_choice_is_mended_by_the_next_sure_one():
    given = Router().push(call(1, "es", "en", "en")[:-1])
    assert [event for event in given if not isinstance(event, Heard)] == [
        *(Routed(1, "es"), Withdrawn(1), Routed(1, "en"))
    ]


@given(ANSWERS, ANSWERS, st.integers(0, RATE_HZ - 1).filter(lambda n: n != 1), st.randoms())
def test_what_stands_is_exactly_each_finals_audio_on_its_route(first, second, cut, chance):
    ends = {1: len(first) * RATE_HZ - cut, 2: 777 + len(second) * RATE_HZ}
    flows = [call(1, *first, end=ends[1]), call(2, *second, start=777)]
    mixed = []
    while any(flows):
        mixed.append(chance.choice([flow for flow in flows if flow]).pop(0))
    router, standing = Router(), {1: [], 2: []}
    for event in router.push(mixed):
        if isinstance(event, Withdrawn):
            assert standing[event.transmission]
            standing[event.transmission] = []
        else:
            standing[event.transmission].append(event)
    for number, start, answer in [(1, 0, first[-1]), (2, 777, second[-1])]:
        *before, last = standing[number]
        assert last.decision.final
        if answer is None:
            assert before == []
            continue
        assert before[0] == Routed(number, answer.rstrip("?"))
        assert all(isinstance(event, Heard) for event in before[1:])
        assert np.array_equal(samples_of(before), ramp(start, ends[number]).samples)
    assert not router._held


def test_a_withdrawn_transmission_is_withdrawn_in_turn_only_if_it_was_given():
    router = Router()
    router.push(call(1, "es", "es")[:-1] + call(2, "es?", "es")[:-1])
    assert router.push([Withdrawn(1), Withdrawn(2)]) == [Withdrawn(1)]


def test_an_eager_stream_keeps_deciding_until_it_is_sure(engine, speech):
    def decisions(judge, **options):
        stream = judge.stream(speech["es"].rate_hz, **options)
        return stream.feed(speech["es"].samples) + stream.close()

    never_sure = Engine(engine.model, min_confidence=1)
    *early, final = decisions(never_sure, eager=True)
    assert len(early) >= 6 and np.diff([each.end_s for each in early]).max() < 0.51
    assert final == decisions(never_sure)[-1]
    always_sure = Engine(engine.model, ["es", "en"], min_confidence=0)
    assert decisions(always_sure, eager=True) == decisions(always_sure)


@pytest.mark.parametrize("rate_hz", [8000, 16_000, 44_100])
def test_a_real_call_is_released_early_whole_and_at_its_own_rate(engine, speech, rate_hz):
    samples = np.pad(speech["es"].resampled(rate_hz).samples, (rate_hz // 2, 2 * rate_hz))
    stream, router, given, step = engine.stream(rate_hz, audio=True), Router(), [], rate_hz // 50
    for start in range(0, len(samples), step):
        events = stream.push(samples[start : start + step])
        given += [((start + step) / rate_hz, event) for event in router.push(events)]
    (routed_s, routed), *heard, (final_s, final) = given
    assert routed == Routed(1, "es") and not any(isinstance(e, Opened) for _, e in heard)
    assert final.decision.end_s - routed_s >= 2 and heard[-1][0] <= final_s
    span = slice(*(round(s * rate_hz) for s in (final.decision.start_s, final.decision.end_s)))
    assert np.array_equal(samples_of(event for _, event in heard), samples[span])
