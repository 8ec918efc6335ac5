"""One decision on a whole recording, with each language's seconds if it holds several."""

import functools
import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from edgelid.decision import MANY_CLASSES, Decision, Status
from edgelid.engine.follower import Follower
from edgelid.engine.judging import Judging
from edgelid.engine.language_watch import FIRST_LOOK_S
from edgelid.engine.pauses import find_pauses
from edgelid.engine.scoring import MAX_WINDOW_S, Scoring
from edgelid.engine.verdict import Verdict
from edgelid.plugin.segmenter import Speech
from edgelid.plugin.stream_events import Decided

_MIN_LANGUAGE_S = 2.0
# In so little speech, a second language leaves the first in doubt.
_SURE_OF_ONE_CALL, _SURE_OF_SEVERAL = 0.98, 0.998


def decide_recording(judging: Judging, speech: Iterator[Speech]) -> Decision:
    """Speech that fits one window is heard as one, and as a rule only once."""
    rate_hz, first, length = judging.model.spec.rate_hz, [], 0
    for piece in speech:
        first.append(piece)
        if (length := length + len(piece.samples)) > MAX_WINDOW_S * rate_hz:
            return _by_transmission(judging, itertools.chain(first, speech))
    scoring = Scoring(judging.model, judging.explain)
    for piece in first:
        scoring.add(piece.samples)
    breaks = _Breaks(first, scoring, rate_hz)
    is_windowed = judging.model.schedule.is_windowed
    for at_s in () if is_windowed else breaks.all_s:
        scoring.settle(at_s)  # so that the record tells the two sides apart
    span = (first[0].start_sample, piece.start_sample + len(piece.samples)) if first else (0, 0)
    whole = scoring.finish().decided(judging.policy, span[0] / rate_hz, span[1] / rate_hz, True)
    if is_windowed:
        may_be_bilingual = _leaves_doubt(whole, breaks)
    else:
        may_be_bilingual = any(_sides_differ(judging, scoring, at_s) for at_s in breaks.all_s)
    in_parts = _by_transmission(judging, first) if may_be_bilingual else whole
    return in_parts if in_parts.seconds_by_language else whole


class _Breaks:
    """Where a second language could start, and both last long enough to count."""

    def __init__(self, speech: list[Speech], scoring: Scoring, rate_hz: int) -> None:
        self._scoring, self._rate_hz = scoring, rate_hz
        self._is_long = scoring.length_s >= FIRST_LOOK_S
        lengths_s = itertools.accumulate(len(piece.samples) / rate_hz for piece in speech)
        ends_s = [at_s for at_s, piece in zip(lengths_s, speech, strict=True) if piece.is_last]
        self.between_calls_s = self._inner(ends_s)

    @functools.cached_property
    def all_s(self) -> list[float]:
        pauses = find_pauses(self._scoring.audio_from(0), self._rate_hz) if self._is_long else []
        middles_s = [pause.middle_s for pause in pauses if pause.is_between_words]
        return sorted([*self.between_calls_s, *self._inner(middles_s)])

    def _inner(self, times_s: list[float]) -> list[float]:
        latest_s = self._scoring.length_s - _MIN_LANGUAGE_S
        return [at_s for at_s in times_s if self._is_long and _MIN_LANGUAGE_S <= at_s <= latest_s]


def _leaves_doubt(whole: Decision, breaks: _Breaks) -> bool:
    # Among many languages some doubt is usual, and no sign of a second one.
    if whole.confidence < _SURE_OF_ONE_CALL and len(whole.probabilities) <= MANY_CLASSES:
        return bool(breaks.all_s)
    return whole.confidence <= _SURE_OF_SEVERAL and bool(breaks.between_calls_s)


def _sides_differ(judging: Judging, scoring: Scoring, at_s: float) -> bool:
    sides = scoring.judge_recorded(0, at_s), scoring.judge_recorded(at_s)
    before, after = (judging.policy.decide(side.probabilities, 0, 0, False) for side in sides)
    return before.likeliest != after.likeliest


def _by_transmission(judging: Judging, speech: Iterable[Speech]) -> Decision:
    tally = _Tally(Verdict(judging.model))
    follower = Follower(replace(judging, on_final=tally.pool), itertools.count(1))
    for event in itertools.chain(follower.follow(speech), follower.end()):
        if isinstance(event, Decided):
            tally.count(event.decision)
    pooled = tally.verdict.decided(judging.policy, tally.start_s or 0.0, tally.end_s, final=True)
    seconds = dict(sorted(tally.seconds.items(), key=lambda item: -item[1]))
    if sum(each_s >= _MIN_LANGUAGE_S for each_s in seconds.values()) < 2:
        return pooled
    # Pooled scores would be sure of whichever language lasted longer. The finals have had priors.
    shares = replace(judging.policy, priors={}).decide(
        tally.likely_seconds, pooled.start_s, pooled.end_s, final=True
    )
    return replace(shares, explanation=pooled.explanation, seconds_by_language=seconds)


class _Tally:
    def __init__(self, nothing: Verdict) -> None:
        self.verdict = nothing
        self.start_s: float | None = None
        self.end_s = 0.0
        self.seconds = defaultdict[str, float](float)
        self.likely_seconds = defaultdict[str, float](float)

    def pool(self, verdict: Verdict) -> None:
        self.verdict = self.verdict.pooled_with(verdict)

    def count(self, final: Decision) -> None:
        self.start_s = final.start_s if self.start_s is None else self.start_s
        self.end_s, duration_s = final.end_s, final.end_s - final.start_s
        if final.likeliest and final.status is not Status.UNCERTAIN:
            self.seconds[final.likeliest] += duration_s
        for name, probability in final.probabilities.items():
            self.likely_seconds[name] += probability * duration_s
