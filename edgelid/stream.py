"""Decisions on one channel of live audio."""

from collections.abc import Iterator
from dataclasses import replace

from numpy.typing import ArrayLike

from edgelid.decision import Decision
from edgelid.model import Model
from edgelid.policy import Policy
from edgelid.speech_finder import SpeechFinder
from edgelid.stages import Speech
from edgelid.tally import MAX_WINDOW_S, SETTLED_WINDOW_S, Tally

MAX_TRANSMISSION_S = 60
"""A stuck carrier is cut here, and carries on as a new transmission."""
EARLY_CHECKPOINTS_S = (1.0, 2.5)
# Just after each window settles, when a provisional decision costs nothing.
_LATE_CHECKPOINTS_S = [s + 0.1 for s in range(MAX_WINDOW_S, MAX_TRANSMISSION_S, SETTLED_WINDOW_S)]


class Stream:
    """Gives provisional decisions at fixed points of a transmission, then exactly one final."""

    def __init__(
        self, model: Model, policy: Policy, rate_hz: int, provisional: bool, explain: bool
    ) -> None:
        self._model = model
        self._policy = policy
        self._explain = explain
        self._finder = SpeechFinder(model, rate_hz)
        self._rate_hz = model.spec.rate_hz
        checkpoints_s = [*EARLY_CHECKPOINTS_S, *_LATE_CHECKPOINTS_S] if provisional else []
        self._stops = [round(s * self._rate_hz) for s in (*checkpoints_s, MAX_TRANSMISSION_S)]
        self._tally = Tally(model, explain)
        self._start_sample = 0
        self._length_samples = 0

    def feed(self, samples: ArrayLike, carrier: bool | None = None) -> list[Decision]:
        """Take the next samples. `carrier` is the radio's squelch or PTT, if that is known."""
        pieces = self._finder.feed(samples, carrier)
        return [decision for piece in pieces for decision in self._take(piece)]

    def close(self) -> list[Decision]:
        """Finish the open transmission, if any."""
        return [decision for piece in self._finder.flush() for decision in self._take(piece)]

    def _take(self, piece: Speech) -> Iterator[Decision]:
        taken = 0
        while taken < len(piece.samples):
            if not self._length_samples:
                self._start_sample = piece.start_sample + taken
            stop = next(stop for stop in self._stops if stop > self._length_samples)
            part = piece.samples[taken : taken + stop - self._length_samples]
            self._tally.add(part)
            taken += len(part)
            self._length_samples += len(part)
            if self._length_samples == stop:
                yield self._decide(final=stop == self._stops[-1])
        if piece.is_last and self._length_samples:
            yield self._decide(final=True)

    def _decide(self, final: bool) -> Decision:
        start_s, length_s = self._start_sample / self._rate_hz, self._length_samples / self._rate_hz
        probabilities, explanation = self._tally.verdict(not final and length_s > MAX_WINDOW_S)
        if final:
            self._tally, self._length_samples = Tally(self._model, self._explain), 0
        decision = self._policy.decide(probabilities, start_s, start_s + length_s, final)
        return replace(decision, explanation=explanation)
