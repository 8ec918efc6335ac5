"""Watches a transmission for a lasting change of language."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

from edgelid.decision import OTHER
from edgelid.engine.candidates import Candidate, candidates_among
from edgelid.engine.checkpoints import next_piece_end_s
from edgelid.engine.pauses import Pause, find_pauses
from edgelid.engine.policy import Policy
from edgelid.engine.scoring import Scoring
from edgelid.engine.verdict import Verdict
from edgelid.model.stage_graph import Model
from edgelid.plugin.evidence import Probabilities

FIRST_LOOK_S = 5.0
_LOOK_BACK_S = 8.0
_LOOK_EVERY_S, _EARLY_LOOK_S = 1.0, 0.1
# A windowed model hears the speech phrase by phrase. It is looked at when a phrase is overdue.
_MIN_PHRASE_S, _OVERDUE_PHRASE_S, _MAX_PHRASE_S = 1.5, 3.0, 3.5
_STREAM_LAG_S = 0.1  # a stream scores a sound once it has heard it
_CANDIDATES = 4
_SURE = 0.99
_OTHER_WEIGHT = 0.15
# A windowed model hears both sides again if the record is no further short of proof than this.
_WORTH_HEARING_NATS = 1.2


@dataclass(frozen=True)
class _Change:
    candidate: Candidate
    spare_nats: float
    """The evidence, less what is needed."""
    fit_nats: float
    """For choosing among the pauses around one change."""
    has_two_languages: bool


class LanguageWatch:
    """At each look, it weighs the speech before each recent pause against the speech since."""

    def __init__(self, scoring: Scoring, model: Model, policy: Policy) -> None:
        self._scoring = scoring
        self._policy = policy
        self._rate_hz = model.spec.rate_hz
        self._is_windowed = model.schedule.is_windowed
        self.lag_s = 0 if self._is_windowed else _STREAM_LAG_S
        self._pauses: list[Pause] = []
        self.phrase_ends_s = [0.0]
        """The record is whole up to the last."""
        self.next_look_s = self._look_near(FIRST_LOOK_S)

    def look(self, is_last: bool) -> float | None:
        """The middle of the pause at which the language changed, if it has."""
        now_s = self._scoring.length_s
        pauses, earlier = self._find_pauses(max(now_s - _LOOK_BACK_S, 0))
        candidates = list(itertools.islice(candidates_among(pauses, earlier, now_s), _CANDIDATES))
        if now_s < FIRST_LOOK_S:  # a short call is worth hearing again only for a gap
            candidates = [each for each in candidates if each.pause.is_gap]
        else:
            self._record_phrases(pauses, now_s, is_last)
            candidates = self._promising(candidates)
        changes = [self._weigh(each, self.verdict) for each in candidates]
        changes = [change for change in changes if change.has_two_languages]
        self.next_look_s = self._look_near(now_s + _LOOK_EVERY_S)
        is_brewing = any(change.candidate.until_s == now_s for change in changes)
        if self._is_windowed and not (is_last or is_brewing or self._last_phrase_differs()):
            self.next_look_s = max(self.next_look_s, self.phrase_ends_s[-1] + _OVERDUE_PHRASE_S)
        proven = [change for change in changes if change.spare_nats > 0]
        best = max(proven, key=lambda change: change.fit_nats, default=None)
        return best.candidate.pause.middle_s if best else None

    def verdict(self, start_s: float, end_s: float) -> Verdict:
        """A run of whole phrases that leaves no doubt is not worth hearing again as one."""
        if start_s in self.phrase_ends_s and end_s in self.phrase_ends_s:
            recorded = self._scoring.judge_recorded(start_s, end_s)
            if self._policy.decide(recorded.probabilities, 0, 0, False).confidence > _SURE:
                return recorded
        return self._scoring.judge(start_s, end_s)

    def _look_near(self, at_s: float) -> float:
        """For streams, where one of their pieces ends anyway."""
        return at_s if self._is_windowed else next_piece_end_s(at_s - _EARLY_LOOK_S)

    def _find_pauses(self, since_s: float) -> tuple[list[Pause], list[Pause]]:
        """Those since then, and the long ones before."""
        earlier = [
            Pause(pause.start_s, min(pause.end_s, since_s))
            for pause in self._pauses
            if pause.start_s < since_s and pause.is_between_words
        ]
        recent = find_pauses(self._scoring.audio_from(since_s), self._rate_hz, since_s)
        self._pauses = earlier + recent
        return recent, earlier

    def _last_phrase_differs(self) -> bool:
        start_s, end_s = self.phrase_ends_s[-2:]
        as_change = Candidate(Pause(start_s, start_s), end_s, needed_nats=0)
        return self._weigh(as_change, self._scoring.judge_recorded).has_two_languages

    def _record_phrases(self, pauses: list[Pause], now_s: float, is_last: bool) -> None:
        ends_s = self.phrase_ends_s
        if self._is_windowed and round(now_s - ends_s[-1], 2) >= _OVERDUE_PHRASE_S:
            while (earliest_s := ends_s[-1] + _MIN_PHRASE_S) <= now_s:
                latest_s = min(ends_s[-1] + _MAX_PHRASE_S, now_s)
                within = [pause for pause in pauses if earliest_s <= pause.middle_s <= latest_s]
                best = max(within, key=lambda pause: pause.duration_s, default=None)
                self._end_phrase(best.middle_s if best else latest_s)
        if is_last or not self._is_windowed:
            self._end_phrase(now_s)

    def _end_phrase(self, end_s: float) -> None:
        self._scoring.settle(end_s)
        self.phrase_ends_s.append(end_s)

    def _promising(self, candidates: list[Candidate]) -> list[Candidate]:
        """The longest pause, and the best other by the record, which blurs a phrase's inside."""
        changes = [self._weigh(each, self._scoring.judge_recorded) for each in candidates]
        changes = [each for each in changes if each.spare_nats > -_WORTH_HEARING_NATS]
        changes[1:] = sorted(changes[1:], key=lambda change: -change.fit_nats)[:1]
        return [change.candidate for change in changes]

    def _weigh(self, candidate: Candidate, judge: Callable[[float, float], Verdict]) -> _Change:
        at_s, until_s = candidate.pause.middle_s + self.lag_s, candidate.until_s + self.lag_s
        before, after = self._shares(judge(0, at_s)), self._shares(judge(at_s, until_s))
        if not (before and after):
            return _Change(candidate, -math.inf, -math.inf, has_two_languages=False)
        same = sum(share * after.get(name, 0) for name, share in before.items())
        spare_nats = -_log_odds(same) - candidate.needed_nats
        differ = max(before, key=before.__getitem__) != max(after, key=after.__getitem__)
        sureness_nats = _log_odds(max(before.values())) + _log_odds(max(after.values()))
        return _Change(candidate, spare_nats, spare_nats + differ * sureness_nats / 2, differ)

    def _shares(self, verdict: Verdict) -> Probabilities:
        """Neighbours count as one. `other` counts for less, since a muddle passes for it."""
        shares = self._policy.decide(verdict.probabilities, 0, 0, final=False).probabilities
        if OTHER in shares:
            shares[OTHER] *= _OTHER_WEIGHT
        for group in self._policy.neighbours if shares else ():
            shares[group[0]] = sum([shares.pop(name, 0) for name in group])
        total = sum(shares.values())
        return {name: share / total for name, share in shares.items()}


def _log_odds(probability: float) -> float:
    return math.log((probability + 1e-9) / (1 - probability + 1e-9))
