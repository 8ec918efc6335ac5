"""Pools the evidence of a growing stretch of speech, in windows of bounded length."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from edgelid.audio import Audio, Samples
from edgelid.evidence import Hypothesis, Probabilities, Scores
from edgelid.model import Model

MAX_WINDOW_S = 10
# An overfull window gives up only this much, so that the last one is never a scrap.
SETTLED_WINDOW_S = 7
MIN_WINDOW_S = 0.2


@dataclass(frozen=True)
class Evidence:
    scores: list[Scores]
    tokens: dict[tuple[str, str], tuple[str, ...]]
    """By stage and language; kept only to explain."""

    def pooled_with(self, later: "Evidence") -> "Evidence":
        return Evidence(
            [own.pooled_with(new) for own, new in zip(self.scores, later.scores, strict=True)],
            {key: self.tokens[key] + tokens for key, tokens in later.tokens.items()},
        )


class Tally:
    def __init__(self, model: Model, explain: bool = False) -> None:
        self._model = model
        self._explain = explain
        self._rate_hz = model.spec.rate_hz
        self._settled: Evidence | None = None
        self._pieces: list[Samples] = []
        self._unsettled_samples = 0

    def add(self, samples: Samples) -> None:
        self._pieces.append(samples)
        self._unsettled_samples += len(samples)
        while self._unsettled_samples > MAX_WINDOW_S * self._rate_hz:
            window, rest = np.split(self._unsettled(), [SETTLED_WINDOW_S * self._rate_hz])
            self._settled = self._pooled_with_settled(window)
            self._pieces, self._unsettled_samples = [rest], len(rest)

    def evidence(self) -> Evidence | None:
        """All that was added so far, or None if that is too short to judge."""
        if self._unsettled_samples < MIN_WINDOW_S * self._rate_hz:
            return self._settled
        return self._pooled_with_settled(self._unsettled())

    def verdict(self, settled_only: bool = False) -> tuple[Probabilities, dict[str, Any] | None]:
        """The probabilities, and their explanation if one is wanted."""
        evidence = self._settled if settled_only else self.evidence()
        if evidence is None:
            return {}, None
        explanation = self._explanation(evidence) if self._explain else None
        return self._model.classify(evidence.scores), explanation

    def _unsettled(self) -> Samples:
        return self._pieces[0] if len(self._pieces) == 1 else np.concatenate(self._pieces)

    def _pooled_with_settled(self, window: Samples) -> Evidence:
        outputs = self._model.outputs(Audio(window, self._rate_hz))
        scores = self._model.scores(outputs)
        tokens = {
            (stage, language): hypothesis.tokens
            for stage, output in outputs.items()
            if self._explain and isinstance(output, dict)
            for language, hypothesis in output.items()
            if isinstance(hypothesis, Hypothesis)
        }
        evidence = Evidence(scores, tokens)
        return evidence if self._settled is None else self._settled.pooled_with(evidence)

    def _explanation(self, evidence: Evidence) -> dict[str, Any]:
        spec = self._model.spec
        explanation: dict[str, Any] = {"scores": {}, "tokens": {}}
        for stage, scores in zip(spec.stages[-1].inputs, evidence.scores, strict=True):
            languages = self._model.stages[stage].languages
            for name, values in scores.values.items():
                rounded = [round(float(value), 3) for value in values]
                explanation["scores"][f"{stage}.{name}"] = (
                    dict(zip(languages, rounded, strict=True)) if rounded[1:] else rounded[0]
                )
        for (stage, language), tokens in evidence.tokens.items():
            explanation["tokens"][f"{stage}.{language}"] = " ".join(tokens)
        return explanation
