"""An open transmission: its speech goes in, and its decisions come out."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from edgelid.audio.samples import Samples
from edgelid.decision import Decision, Status
from edgelid.engine.checkpoints import MAX_TRANSMISSION_S, next_provisional_s
from edgelid.engine.policy import Policy
from edgelid.engine.scoring import Scoring
from edgelid.model.stage_graph import Model


@dataclass(frozen=True)
class Judging:
    """How all of a stream's transmissions are judged."""

    model: Model
    policy: Policy
    provisional: bool
    explain: bool
    on_error: Callable[[Exception], None] | None


class Transmission:
    def __init__(self, number: int, start_s: float, judging: Judging) -> None:
        self.number = number
        self._start_s = start_s
        self._judging = judging
        self._rate_hz = judging.model.spec.rate_hz
        self._is_windowed = bool(judging.model.schedule.windowed_scorers)
        self._length = 0
        self._has_speech = False
        self._checkpoint = self._next_checkpoint()
        self._scoring: Scoring | None = None
        """None once a stage has failed."""
        try:
            self._scoring = Scoring(judging.model, judging.explain)
        except Exception as error:
            self._survive(error)

    @property
    def samples_to_checkpoint(self) -> int:
        """How many more may be added before a decision is due."""
        return self._checkpoint - self._length

    @property
    def is_full(self) -> bool:
        return self._length == MAX_TRANSMISSION_S * self._rate_hz

    def add(self, samples: Samples) -> None:
        self._length += len(samples)
        try:
            if self._scoring:
                self._scoring.add(samples)
        except Exception as error:
            self._survive(error)

    def decide(self, final: bool) -> Decision:
        length_s = self._length / self._rate_hz
        decision = Decision(self._start_s, self._start_s + length_s, final, Status.UNCERTAIN)
        try:
            if self._scoring:
                decision = self._judged(self._scoring, length_s, final)
        except Exception as error:
            self._survive(error)
        self._has_speech |= bool(decision.probabilities)
        self._checkpoint = self._next_checkpoint()
        return decision

    def give_up(self) -> None:
        """A stage's state is unknown after it has raised, so every later decision is uncertain."""
        self._scoring = None

    def _judged(self, scoring: Scoring, length_s: float, final: bool) -> Decision:
        if final:
            verdict = scoring.finish()
        elif self._is_windowed and scoring.settled_s:
            length_s = scoring.settled_s
            verdict = scoring.judge_recorded(0, length_s)
        else:
            verdict = scoring.judge()
        start_s, policy = self._start_s, self._judging.policy
        decision = policy.decide(verdict.probabilities, start_s, start_s + length_s, final)
        return replace(decision, explanation=verdict.explanation)

    def _next_checkpoint(self) -> int:
        at_s: float = MAX_TRANSMISSION_S
        if self._judging.provisional:
            reached_s = (self._length + 1) / self._rate_hz
            at_s = min(at_s, next_provisional_s(reached_s, self._is_windowed, self._has_speech))
        return round(at_s * self._rate_hz)

    def _survive(self, error: Exception) -> None:
        self.give_up()
        if self._judging.on_error is None:
            raise error
        self._judging.on_error(error)
