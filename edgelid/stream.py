"""Decisions on one channel of live audio."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike

from edgelid.audio import Audio, Samples, to_mono
from edgelid.decision import Decision, Status
from edgelid.model import Model
from edgelid.policy import Policy
from edgelid.speech_finder import SpeechFinder
from edgelid.stages import Speech
from edgelid.tally import MAX_WINDOW_S, SETTLED_WINDOW_S, Tally

MAX_TRANSMISSION_S = 60
"""A stuck carrier is cut here, and carries on as a new transmission."""
EARLY_CHECKPOINTS_S = (0.9, 2.5, 5.0)
# Just after each window settles, when a provisional decision costs nothing.
_LATE_CHECKPOINTS_S = [s + 0.1 for s in range(MAX_WINDOW_S, MAX_TRANSMISSION_S, SETTLED_WINDOW_S)]
# A carrier may come up well before anyone speaks.
_CHECKPOINTS_UNTIL_SPEECH_S = (1.3, 1.7, 2.1, 2.9, 3.3, 3.7, 4.1, 4.5)


@dataclass
class _Transmission:
    start_sample: int
    tally: Tally
    length_samples: int = 0
    has_speech: bool = False
    has_failed: bool = False
    audio: list[Samples] = field(default_factory=list)


class Stream:
    """Gives provisional decisions at fixed points of a transmission, then exactly one final."""

    def __init__(
        self,
        model: Model,
        policy: Policy,
        rate_hz: int,
        provisional: bool = True,
        explain: bool = False,
        *,
        on_audio: Callable[[Audio], None] | None = None,
        on_error: Callable[[Exception], None] | None = None,
    ) -> None:
        """`on_audio` gets each final's audio.

        With `on_error`, a stage that raises makes that one transmission `uncertain`.
        """
        self._model = model
        self._policy = policy
        self._provisional = provisional
        self._explain = explain
        self._on_audio = on_audio
        self._on_error = on_error
        self._finder = SpeechFinder(model, rate_hz)
        self._rate_hz = model.spec.rate_hz
        self._open: _Transmission | None = None

    @property
    def is_idle(self) -> bool:
        """Whether no transmission is open."""
        return self._open is None

    def feed(self, samples: ArrayLike, carrier: bool | None = None) -> list[Decision]:
        """Take the next samples. `carrier` is the radio's squelch or PTT, if that is known."""
        pieces = self._finder.feed(to_mono(samples), carrier)
        return [decision for piece in pieces for decision in self._take(piece)]

    def close(self) -> list[Decision]:
        """Finish the open transmission, if any."""
        return [decision for piece in self._finder.flush() for decision in self._take(piece)]

    def _take(self, piece: Speech) -> Iterator[Decision]:
        taken = 0
        while taken < len(piece.samples):
            self._open = transmission = self._open or _Transmission(
                piece.start_sample + taken, Tally(self._model, self._explain)
            )
            stop = self._next_stop(transmission)
            part = piece.samples[taken : taken + stop - transmission.length_samples]
            taken += len(part)
            self._add(transmission, part)
            if transmission.length_samples == stop:
                yield self._decide(transmission, stop == MAX_TRANSMISSION_S * self._rate_hz)
        if piece.is_last and self._open:
            yield self._decide(self._open, final=True)

    def _next_stop(self, transmission: _Transmission) -> int:
        stops_s: list[float] = [MAX_TRANSMISSION_S]
        if self._provisional:
            stops_s += [*EARLY_CHECKPOINTS_S, *_LATE_CHECKPOINTS_S]
            stops_s += () if transmission.has_speech else _CHECKPOINTS_UNTIL_SPEECH_S
        reached_s = (transmission.length_samples + 0.5) / self._rate_hz
        return round(min(stop_s for stop_s in stops_s if stop_s > reached_s) * self._rate_hz)

    def _add(self, transmission: _Transmission, samples: Samples) -> None:
        transmission.length_samples += len(samples)
        if self._on_audio:
            transmission.audio.append(samples)
        try:
            if not transmission.has_failed:
                transmission.tally.add(samples)
        except Exception as error:
            transmission.has_failed = True
            self._survive(error)

    def _decide(self, transmission: _Transmission, final: bool) -> Decision:
        start_s = transmission.start_sample / self._rate_hz
        length_s = transmission.length_samples / self._rate_hz
        if final:
            self._open = None
            if self._on_audio:
                self._on_audio(Audio(np.concatenate(transmission.audio), self._rate_hz))
        try:
            if not transmission.has_failed:
                settled_only = not final and length_s > MAX_WINDOW_S
                probabilities, explanation = transmission.tally.verdict(settled_only)
                transmission.has_speech |= bool(probabilities)
                decision = self._policy.decide(probabilities, start_s, start_s + length_s, final)
                return replace(decision, explanation=explanation)
        except Exception as error:
            self._survive(error)
        return Decision(start_s, start_s + length_s, final, Status.UNCERTAIN)

    def _survive(self, error: Exception) -> None:
        if self._on_error is None:
            raise error
        self._on_error(error)
