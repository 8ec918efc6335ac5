"""Runs the site classifier of a format 1 bundle. Nothing fits one any more."""

from pathlib import Path

import numpy as np
from msgspec import field

from edgelid import api
from edgelid_plugins.classifiers.regression import log_softmax
from edgelid_plugins.classifiers.score_vector import score_vector


class Spreads(api.Settings):
    """What each kind of stored weight is multiplied by."""

    sharpness: float = 0.2
    bias: float = 0.7
    score: float = 0.4
    token: float = 0.7
    added: float = 3.0


class SiteCorrectionV1(api.Classifier):
    """Its inputs: a `prior` scorer, a `site-tokens` scorer, and the original's scorers."""

    class Settings(api.Settings):
        spreads: Spreads = field(default_factory=Spreads)
        max_deviations: float = 4.0
        trusted_speech_s: float = 8.0
        typical_speech_s: float = 4.0

    settings: Settings

    def fit(self, data: api.TrainingSet, folder: Path) -> None:
        raise api.EdgelidError("`site-v1` only runs older bundles. Use `edgelid adapt` instead.")

    def load(self, folder: Path) -> None:
        self._arrays = api.load_arrays(folder / "site.npz")
        self._classes = self._arrays["classes"].tolist()

    def run(self, prior: api.Scores, tokens: api.Scores, *scores: api.Scores) -> api.Probabilities:
        if not prior.speech_s:
            return {}
        arrays, settings, heard = self._arrays, self.settings, self._arrays["heard"]
        trust = np.sqrt(min(prior.speech_s, settings.trusted_speech_s) / settings.typical_speech_s)
        likeness = self._by_class(tokens, 0.0)
        likeness = trust * (likeness - likeness[heard].mean()) / arrays["token_deviation"]
        logits = self._with_added_classes(self._by_class(prior, -np.inf), likeness)

        centred = score_vector(scores, "differential") - arrays["score_means"]
        limit, spreads = settings.max_deviations, settings.spreads
        deviations = (centred / arrays["score_deviations"]).clip(-limit, limit)
        (sharpness, token), by_class = np.split(arrays["correction"], [2])
        shares = log_softmax(
            (1 + spreads.sharpness * sharpness) * logits[heard]
            + spreads.token * token * likeness[heard]
            + by_class.reshape(len(heard), -1) @ [spreads.bias, *spreads.score * trust * deviations]
        )
        logits[heard] = shares + np.logaddexp.reduce(logits[heard])
        return dict(zip(self._classes, np.exp(log_softmax(logits)).tolist(), strict=True))

    def _by_class(self, scored: api.Scores, absent: float) -> np.ndarray:
        return np.array([float(scored.values.get(name, [absent])[0]) for name in self._classes])

    def _with_added_classes(self, logits: np.ndarray, likeness: np.ndarray) -> np.ndarray:
        """Added classes take their share from `other`, or else from all."""
        if len(added := self._arrays["added"]):
            weights = self.settings.spreads.added * self._arrays["addition"]
            shares = log_softmax(np.append(weights[:-1] + weights[-1] * likeness[added], 0))
            knew_other = self._classes[-1] == api.OTHER and np.isfinite(logits[-1])
            givers = slice(-1 if knew_other else 0, None)
            available = np.logaddexp.reduce(logits[givers])
            logits[givers] += shares[-1]
            logits[added] = available + shares[:-1]
        return logits
