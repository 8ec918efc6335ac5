"""Runs a growing stretch of speech through a model's stages, and records their scores."""

import math
from dataclasses import dataclass
from typing import Any

from edgelid.audio.history import History
from edgelid.audio.samples import Audio, Samples
from edgelid.engine.explanation import Tokens, tokens_in
from edgelid.engine.score_record import ScoreRecord, pooled
from edgelid.engine.verdict import Verdict
from edgelid.model.stage_graph import Model, Outputs
from edgelid.plugin.evidence import Scores
from edgelid.plugin.pieces import joined
from edgelid.plugin.stage_spec import AUDIO

MAX_WINDOW_S = 10
# An overfull window gives up only this much, so that the last one is never a scrap.
SETTLED_WINDOW_S = 7
MIN_WINDOW_S = 0.2
_HELD_S = 2 * MAX_WINDOW_S  # a window may end up to a window ago


@dataclass(frozen=True)
class _Piece:
    middle: int
    outputs: dict[str, Any]
    """Those of the streams that a window will read."""


class Scoring:
    """Streaming stages get each sample once. The others get a window for each stretch judged."""

    def __init__(
        self, model: Model, explain: bool = False, piece_s: float = SETTLED_WINDOW_S
    ) -> None:
        """The streams are fed at most `piece_s` at a time, so the record is that fine."""
        self._model = model
        self._explain = explain
        self._rate_hz = model.spec.rate_hz
        self._piece_samples = round(piece_s * self._rate_hz)
        self._streams = model.start_streams(paths=explain)
        self._records = {name: ScoreRecord() for name in model.spec.scorers}
        self._tokens: list[tuple[int, Tokens]] = []
        self._audio = History(_HELD_S * self._rate_hz)
        self._pieces: list[_Piece] = []
        self._windows: dict[tuple[int, int], tuple[dict[str, Scores], Tokens]] = {}
        # Positions in the speech. The record is whole up to the first, streams fed to the second.
        self._settled = self._fed = 0

    @property
    def length_s(self) -> float:
        return self._audio.end / self._rate_hz

    def add(self, samples: Samples) -> None:
        self._audio.add(samples)
        while self._audio.end - self._settled > MAX_WINDOW_S * self._rate_hz:
            self.settle(self._settled / self._rate_hz + SETTLED_WINDOW_S)

    def audio_from(self, start_s: float) -> Samples:
        """No more than `MAX_WINDOW_S` back."""
        return self._audio.between(self._position(start_s), self._audio.end)

    def settle(self, end_s: float) -> None:
        """Complete the record up to here, with one more window."""
        end = self._position(end_s)
        self._feed_until(end)
        scores, tokens = self._window(self._settled, end)
        for name, scored in scores.items():
            self._records[name].add(scored)
        self._tokens += [((self._settled + end) // 2, tokens)] if tokens else []
        self._settled = end
        self._pieces = [piece for piece in self._pieces if piece.middle >= self._audio.start]

    def close(self) -> None:
        """The speech ends here, so the streams may hold nothing back."""
        if self.length_s >= MIN_WINDOW_S:
            self._feed_until(self._audio.end, is_last=True)

    def finish(self) -> Verdict:
        """On all the speech, which ends here."""
        self.close()
        return self.judge()

    def judge(self, start_s: float = 0, end_s: float = math.inf) -> Verdict:
        """On a recent stretch, heard as one window if it fits, since context helps a model."""
        start, end = self._position(start_s), self._position(end_s)
        if end - start < MIN_WINDOW_S * self._rate_hz:
            return Verdict(self._model)
        self._feed_until(end)
        fits = end - start <= MAX_WINDOW_S * self._rate_hz
        return self._verdict(start, min(end, start if fits else self._settled), end)

    def judge_recorded(self, start_s: float = 0, end_s: float = math.inf) -> Verdict:
        """On any stretch of what has been scored. No stage runs but the classifier."""
        end = self._position(end_s)
        return self._verdict(self._position(start_s), end, end)

    def _position(self, time_s: float) -> int:
        return round(min(time_s * self._rate_hz, self._audio.end))

    def _feed_until(self, end: int, is_last: bool = False) -> None:
        if self._streams and (end > self._fed or is_last):
            step = self._piece_samples
            for stop in [*range(self._fed // step * step + step, end, step), end]:
                self._feed(stop, is_last and stop == end)

    def _feed(self, end: int, is_last: bool) -> None:
        start, self._fed, schedule = self._fed, end, self._model.schedule
        audio = Audio(self._audio.between(start, end), self._rate_hz)
        outputs = self._model.feed(self._streams, audio, is_last)
        for name in schedule.streamed_scorers:
            self._records[name].add(self._timed(outputs[name], start, end))
        middle = (start + end - 1) // 2
        self._tokens += [(middle, tokens_in(outputs, self._streams))] if self._explain else []
        kept = {name: outputs[name] for name in schedule.window_inputs - {AUDIO}}
        if kept:
            self._pieces.append(_Piece(middle, kept))
            self._windows.clear()

    def _window(self, start: int, end: int) -> tuple[dict[str, Scores], Tokens]:
        if not self._model.schedule.windowed_scorers or end - start < MIN_WINDOW_S * self._rate_hz:
            return {}, []
        if (start, end) not in self._windows:
            self._windows[start, end] = self._run_window(start, end)
        return self._windows[start, end]

    def _run_window(self, start: int, end: int) -> tuple[dict[str, Scores], Tokens]:
        model, schedule = self._model, self._model.schedule
        outputs = Outputs(model, {}, paths=self._explain)
        outputs[AUDIO] = Audio(self._audio.between(start, end), self._rate_hz)
        pieces = [piece.outputs for piece in self._pieces if start <= piece.middle < end]
        for name in schedule.window_inputs - {AUDIO}:
            if not pieces:
                return {}, []
            outputs[name] = joined(outputs.type_of(name), [piece[name] for piece in pieces])
        scores = {n: self._timed(outputs[n], start, end) for n in schedule.windowed_scorers}
        run_here = [name for name in outputs if name not in schedule.window_inputs]
        return scores, tokens_in(outputs, run_here) if self._explain else []

    def _timed(self, scores: Scores, start: int, end: int) -> Scores:
        return Scores(scores.values, scores.speech_s, start / self._rate_hz, end / self._rate_hz)

    def _verdict(self, start: int, window_start: int, end: int) -> Verdict:
        """Windowed scorers are read from the record up to `window_start`, and run from there."""
        in_window, tokens = self._window(window_start, end)
        scores = {}
        for name, record in self._records.items():
            stop = window_start if name in in_window else end
            recorded = record.between(start / self._rate_hz, stop / self._rate_hz)
            if not (scored := pooled([recorded, in_window.get(name)])):
                return Verdict(self._model)
            scores[name] = scored
        if not self._explain:
            return Verdict(self._model, scores)
        rerun = {label for label, _ in tokens}
        earlier = [
            (label, run)
            for at, runs in self._tokens
            for label, run in runs
            if start <= at < (window_start if label in rerun else end)
        ]
        return Verdict(self._model, scores, earlier + tokens)
