"""An open transmission: its speech goes in, and its decisions come out."""

import math
from collections.abc import Callable
from typing import TypeVar

from edgelid.audio.samples import Samples
from edgelid.decision import Decision, Status
from edgelid.engine.checkpoints import (
    MAX_TRANSMISSION_S,
    METER_S,
    STREAMED_EVERY_S,
    next_provisional_s,
)
from edgelid.engine.judging import Judging
from edgelid.engine.language_watch import LanguageWatch
from edgelid.engine.scoring import Scoring
from edgelid.engine.verdict import Verdict

T = TypeVar("T")


class Transmission:
    """A stage's state is unknown once it has raised, so every decision after that is uncertain."""

    def __init__(self, number: int, start_s: float, judging: Judging) -> None:
        self.number = number
        self.length = 0
        self._start_s = start_s
        self._judging = judging
        self._rate_hz = judging.model.spec.rate_hz
        self._is_windowed = judging.model.schedule.is_windowed
        self._has_answer = self._has_failed = self._is_cut_short = False
        self._metered_s = 0.0
        self._next_provisional = self._provisional_after(0)
        self._next_look: float = math.inf
        self._guarded(self._start)

    @property
    def samples_to_checkpoint(self) -> int:
        """How many more may be added before a look or a decision is due."""
        end = MAX_TRANSMISSION_S * self._rate_hz
        return max(int(min(self._next_provisional, self._next_look, end)) - self.length, 0)

    @property
    def is_full(self) -> bool:
        return self.length == MAX_TRANSMISSION_S * self._rate_hz

    def add(self, samples: Samples) -> None:
        self.length += len(samples)
        self._guarded(lambda: self._scoring.add(samples))

    def split(self, is_last: bool) -> Samples | None:
        """If the language has changed, end there, and give back the speech that came after."""
        if self._is_cut_short or not (is_last or self.length >= self._next_look):
            return None
        self._next_look = math.inf
        return self._guarded(lambda: self._look(is_last))

    def provisional(self) -> Decision | None:
        """If one is due."""
        is_due = self.length >= self._next_provisional
        if self._is_windowed and self._judging.provisional and not self._has_failed:
            is_due |= self._watch.phrase_ends_s[-1] > self._metered_s
        if not is_due:
            return None
        decision = self._guarded(self._meter) or self._uncertain(final=False)
        self._has_answer |= bool(
            decision.language if self._judging.eager else decision.probabilities
        )
        self._next_provisional = self._provisional_after(self.length)
        return decision

    def final(self) -> Decision:
        return self._guarded(self._conclude) or self._uncertain(final=True)

    def give_up(self) -> None:
        self._has_failed = True

    def _start(self) -> None:
        judging = self._judging
        self._scoring = Scoring(judging.model, judging.explain, STREAMED_EVERY_S)
        self._watch = LanguageWatch(self._scoring, judging.model, judging.policy)
        self._next_look = round(self._watch.next_look_s * self._rate_hz)

    def _look(self, is_last: bool) -> Samples | None:
        change_s = self._watch.look(is_last)
        self._next_look = round(self._watch.next_look_s * self._rate_hz)
        if change_s is None:
            return None
        rest = self._scoring.audio_from(change_s)
        self.length, self._is_cut_short = self.length - len(rest), True
        return rest

    def _meter(self) -> Decision:
        phrase_ends_s = self._watch.phrase_ends_s
        if self._is_windowed and (end_s := phrase_ends_s[-1]):
            self._metered_s = end_s
            start_s = next(at_s for at_s in phrase_ends_s if at_s >= end_s - METER_S)
            return self._decided(self._scoring.judge_recorded(start_s, end_s), start_s, end_s)
        end_s = self._scoring.length_s
        start_s = max(end_s - METER_S, 0)
        return self._decided(self._scoring.judge(start_s), start_s, end_s)

    def _conclude(self) -> Decision:
        end_s = self.length / self._rate_hz
        if not self._is_cut_short:
            self._scoring.close()
        verdict = self._watch.verdict(0, end_s + self._watch.lag_s)
        if self._judging.on_final:
            self._judging.on_final(verdict)
        return self._decided(verdict, 0, end_s, final=True)

    def _decided(
        self, verdict: Verdict, from_s: float, to_s: float, final: bool = False
    ) -> Decision:
        policy, start_s = self._judging.policy, self._start_s
        return verdict.decided(policy, start_s + from_s, start_s + to_s, final)

    def _uncertain(self, final: bool) -> Decision:
        end_s = self._start_s + self.length / self._rate_hz
        return Decision(self._start_s, end_s, final, Status.UNCERTAIN)

    def _provisional_after(self, length: int) -> float:
        at_s = next_provisional_s((length + 1) / self._rate_hz, self._is_windowed, self._has_answer)
        is_coming = self._judging.provisional and at_s < math.inf
        return round(at_s * self._rate_hz) if is_coming else math.inf

    def _guarded(self, step: Callable[[], T]) -> T | None:
        try:
            return None if self._has_failed else step()
        except Exception as error:
            self.give_up()
            if self._judging.on_error is None:
                raise
            self._judging.on_error(error)
            return None
