"""Runs a growing stretch of speech through a model's stages, and records their scores."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from edgelid.audio.samples import Audio, Samples
from edgelid.engine.explanation import Tokens, explanation, tokens_in
from edgelid.engine.score_record import ScoreRecord
from edgelid.model.stage_graph import Model, Outputs
from edgelid.plugin.evidence import Probabilities, Scores
from edgelid.plugin.pieces import joined

MAX_WINDOW_S = 10
# An overfull window gives up only this much, so that the last one is never a scrap.
SETTLED_WINDOW_S = 7
MIN_WINDOW_S = 0.2


@dataclass(frozen=True)
class Verdict:
    probabilities: Probabilities
    explanation: dict[str, Any] | None = None


@dataclass(frozen=True)
class _Piece:
    end_sample: int
    outputs: dict[str, Any]
    """Those that a window will read."""


class Scoring:
    """Streaming stages get each sample once. The others get the open window at each `judge`."""

    def __init__(self, model: Model, explain: bool = False) -> None:
        self._model = model
        self._explain = explain
        self._rate_hz = model.spec.rate_hz
        self._streams = model.start_streams(paths=explain)
        self._record = ScoreRecord(model.spec.scorers)
        self._tokens: Tokens = []
        self._unfed: list[Samples] = []
        self._open_window: list[_Piece] = []
        # Positions in the speech. Windows are settled up to the first, streams fed to the second.
        self._settled = self._fed = self._length = 0

    @property
    def settled_s(self) -> float:
        """How much of the speech can be judged without running a stage."""
        return self._settled / self._rate_hz

    def add(self, samples: Samples) -> None:
        self._unfed.append(samples)
        self._length += len(samples)
        while self._length - self._settled > MAX_WINDOW_S * self._rate_hz:
            end = self._settled + SETTLED_WINDOW_S * self._rate_hz
            self._feed_until(end)
            self._settle(end)

    def judge(self) -> Verdict:
        """On all the speech so far. More may follow."""
        if self._length < MIN_WINDOW_S * self._rate_hz:
            return Verdict({})
        self._feed_until(self._length)
        unsettled, tokens = self._run_window(self._length)
        scores = {}
        for name in self._model.spec.scorers:
            first, *rest = filter(None, [self._record.between(name), unsettled.get(name)])
            scores[name] = first.pooled_with(*rest) if rest else first
        return self._verdict(scores, self._tokens + tokens)

    def finish(self) -> Verdict:
        """On all the speech, which ends here."""
        if self._length >= MIN_WINDOW_S * self._rate_hz:
            self._feed_until(self._length, is_last=True)
            self._settle(self._length)
        return self.judge_recorded()

    def judge_recorded(self, start_s: float = 0, end_s: float = math.inf) -> Verdict:
        """On any stretch of what has been scored. Only the classifier runs."""
        names = self._model.spec.scorers
        scores = {n: scored for n in names if (scored := self._record.between(n, start_s, end_s))}
        return self._verdict(scores, self._tokens) if scores.keys() == set(names) else Verdict({})

    def _feed_until(self, end: int, is_last: bool = False) -> None:
        unfed = self._unfed[0] if len(self._unfed) == 1 else np.concatenate(self._unfed)
        window = SETTLED_WINDOW_S * self._rate_hz
        # No piece may straddle the end of a window.
        stops = [*range(self._fed // window * window + window, end, window)]
        for stop in [*stops, end] if end > self._fed or is_last else ():
            samples, unfed = unfed[: stop - self._fed], unfed[stop - self._fed :]
            self._feed(samples, is_last and stop == end)
        self._unfed = [unfed]

    def _feed(self, samples: Samples, is_last: bool) -> None:
        start, schedule = self._fed, self._model.schedule
        self._fed += len(samples)
        outputs = self._model.feed(self._streams, Audio(samples, self._rate_hz), is_last)
        for name in schedule.streamed_scorers:
            self._record.add(name, self._timed(outputs[name], start, self._fed))
        self._tokens += tokens_in(outputs, self._streams) if self._explain else ()
        kept = {name: outputs[name] for name in schedule.window_inputs}
        self._open_window.append(_Piece(self._fed, kept))

    def _settle(self, end: int) -> None:
        scores, tokens = self._run_window(end)
        for name, scored in scores.items():
            self._record.add(name, scored)
        self._tokens += tokens
        self._open_window = [piece for piece in self._open_window if piece.end_sample > end]
        self._settled = end

    def _run_window(self, end: int) -> tuple[dict[str, Scores], Tokens]:
        model, schedule = self._model, self._model.schedule
        pieces = [piece.outputs for piece in self._open_window if piece.end_sample <= end]
        outputs = Outputs(model, {}, paths=self._explain)
        for name in schedule.window_inputs:
            outputs[name] = joined(outputs.type_of(name), [piece[name] for piece in pieces])
        scores = {n: self._timed(outputs[n], self._settled, end) for n in schedule.windowed_scorers}
        run_here = [name for name in outputs if name not in schedule.window_inputs]
        return scores, tokens_in(outputs, run_here) if self._explain else []

    def _timed(self, scores: Scores, start: int, end: int) -> Scores:
        return Scores(scores.values, scores.speech_s, start / self._rate_hz, end / self._rate_hz)

    def _verdict(self, scores: dict[str, Scores], tokens: Tokens) -> Verdict:
        model = self._model
        probabilities = model.classify(scores)
        return Verdict(probabilities, explanation(model, scores, tokens) if self._explain else None)
