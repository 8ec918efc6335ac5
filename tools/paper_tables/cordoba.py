"""The first paper's experiments: each gives the Average and Minimum error over the weights."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np

from edgelid import api
from tools.paper_tables.decoding import Decoded, Decoders
from tools.paper_tables.stacked import (
    Classify,
    Judge,
    Phonotactics,
    Weights,
    average,
    gaussian,
    path_scores,
)

SWEEP = [(u / 10, b / 10, (10 - u - b) / 10) for u in range(11) for b in range(11 - u)]
_DRAWS = {"acoustic": 1000, "language": 2400}


@dataclass(frozen=True)
class Experiment:
    """By default the paper's base system: linear interpolation, no silence, score average."""

    interpolation: str = "linear"
    smoothing: str = "none"
    additive: Weights = (0.0, 0.0, 0.0)
    mean_divisor: float | None = None
    silence: bool = False
    lm_share: float = 1.0
    by_sentence: bool = False
    classifier: Literal["average", "unbiased", "basic", "individual", "differential"] = "average"
    """The last three are Gaussians, named by their score vectors."""
    measure: str = "distance"
    gaussians: int = 1
    acoustic_gaussians: int = 0


class PhoneSystem:
    """One recognizer's phones, on both halves and on the judging sets."""

    def __init__(self, decoders: Decoders, manifests: Sequence[Path]) -> None:
        self._decoders = decoders
        self._manifests = manifests
        self._clips = functools.cache(self._decode)
        self._results: dict[Experiment, tuple[float, ...]] = {}
        self.judge = Judge(self._clips("judged", False))

    def sweep(self, experiment: Experiment) -> tuple[float, ...]:
        if experiment not in self._results:
            classify = self.classifier(experiment)
            errors = [self.judge.errors(classify(weights))[-1] for weights in SWEEP]
            self._results[experiment] = (float(np.mean(errors)), min(errors))
        return self._results[experiment]

    def classifier(self, experiment: Experiment) -> Callable[[Weights], np.ndarray]:
        """From n-gram weights to the class scores of the judging clips."""
        mixing = experiment.interpolation
        judged = self._phonotactics("judged", experiment)
        if experiment.classifier == "average":
            return lambda weights: average(judged.scores(interpolation=mixing, weights=weights))
        held_out = self._phonotactics("acoustic", experiment)
        if experiment.classifier in ("unbiased", "basic"):
            decide = average if experiment.classifier == "unbiased" else self._basic
            return lambda weights: decide(
                *(own.scores(interpolation=mixing, weights=weights) for own in (judged, held_out))
            )
        stream = self._stream(
            held_out.scores(interpolation="none"),
            "acoustic",
            vector="absolute" if experiment.classifier == "individual" else "differential",
            measure=experiment.measure,
            gaussians=experiment.gaussians,
        )
        by_order, acoustic = judged.scores(interpolation="none"), self._acoustic(experiment)
        return lambda weights: stream(by_order, weights) + acoustic

    def _basic(self, judged: api.Scores, held_out: api.Scores) -> np.ndarray:
        return self._stream(held_out, "acoustic", vector="absolute", measure="distance")(
            judged, None
        )

    def _acoustic(self, experiment: Experiment) -> np.ndarray | float:
        if not experiment.acoustic_gaussians:
            return 0.0
        fitting, judged = (
            path_scores(self._clips(name, False), "acoustic") for name in ("language", "judged")
        )
        settings = {"measure": experiment.measure, "gaussians": experiment.acoustic_gaussians}
        return self._stream(fitting, "language", **settings)(judged, None)

    def _stream(self, scores: api.Scores, half: str, **settings: Any) -> Classify:
        return gaussian(scores, self._clips(half, False), covariance="diagonal", **settings)

    def _phonotactics(self, name: str, experiment: Experiment) -> Phonotactics:
        texts = self._clips("language", experiment.by_sentence)
        has_factor = experiment.mean_divisor or any(experiment.additive)
        return Phonotactics.of(
            self._clips(name, experiment.by_sentence),
            texts[: round(experiment.lm_share * len(texts))],
            smoothing=experiment.smoothing,
            uniform_weight=0.0 if has_factor else 0.01,
            additive=experiment.additive,
            mean_divisor=experiment.mean_divisor,
            silence=experiment.silence,
        )

    def _decode(self, name: str, by_sentence: bool) -> list[Decoded]:
        decoders = replace(self._decoders, by_sentence=by_sentence)
        if name == "judged":
            return decoders.on_judging(self._manifests)
        return decoders.on_training([name], _DRAWS[name]).clips
