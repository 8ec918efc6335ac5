"""Corrects a model's answers with what a site's own clips show."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from msgspec import field

from edgelid import api
from edgelid_plugins.classifiers.regression import Regression
from edgelid_plugins.site.observations import Observations
from edgelid_plugins.site.wiring import site_stages

_MIN_OTHER_CLIPS = 10


class Spreads(api.Settings):
    """How far each kind of weight is expected to move from the original model."""

    sharpness: float = 0.2
    bias: float = 0.7
    score: float = 0.4
    token: float = 0.7
    added: float = 3.0


class SiteCorrection(api.SiteClassifier):
    """The original probabilities, moved only as far as a site's clips justify.

    Its inputs are a `prior` scorer, a `site-tokens` scorer and the original classifier's scorers.
    Probability moves only among the classes that have clips, so any other keeps its own.
    """

    class Settings(api.Settings):
        spreads: Spreads = field(default_factory=Spreads)
        max_deviations: float = 4.0
        trusted_speech_s: float = 8.0
        typical_speech_s: float = 4.0

    settings: Settings

    @classmethod
    def wiring(
        cls, stages: Sequence[api.StageSpec], outputs: api.StageOutputs, words: Sequence[str]
    ) -> list[api.StageSpec]:
        return site_stages(stages, outputs, words)

    def adapt(self, examples: Sequence[api.Example], folder: Path) -> None:
        from edgelid_plugins.classifiers.training.newton import fit_regression

        spoken = _learnable(examples)
        names = [example.language for example in spoken]
        known = {*names, *examples[0].inputs[0].values}
        classes = [name for name in (*self.languages, api.OTHER) if name in known]
        seen = self._observations([example.inputs for example in spoken], classes)
        labels = np.array([classes.index(name) for name in names])
        clips = np.unique([str(example.clip.path) for example in spoken], return_inverse=True)[1]
        arrays = self._arrays = {
            "classes": np.array(classes),
            "heard": np.unique(labels),
            "added": np.flatnonzero(np.isinf(seen.log_priors[0])),
            "score_means": seen.scores.mean(axis=0),
            "score_deviations": seen.scores.std(axis=0) + 1e-6,
            "token_deviation": seen.tokens[:, np.unique(labels)].std() + 1e-6,
        }
        sample_weights = 1 / np.bincount(clips)[clips]
        arrays["addition"] = fit_regression(*self._addition_task(seen, labels, sample_weights))
        targets = np.searchsorted(arrays["heard"], labels)
        arrays["correction"] = fit_regression(self._correction(seen), targets, sample_weights)
        api.save_arrays(folder / "site.npz", **arrays)

    def load(self, folder: Path) -> None:
        self._arrays = api.load_arrays(folder / "site.npz")

    def run(self, *scores: api.Scores) -> api.Probabilities:
        if not scores[0].speech_s:
            return {}
        classes, heard = self._arrays["classes"].tolist(), self._arrays["heard"]
        seen = self._observations([scores], classes)
        [log_probabilities] = self._with_added_classes(seen)
        [shares] = self._correction(seen).log_probabilities(self._arrays["correction"])
        log_probabilities[heard] = shares + np.logaddexp.reduce(log_probabilities[heard])
        # Log-probabilities averaged over a long transmission's windows no longer sum to one.
        log_probabilities -= np.logaddexp.reduce(log_probabilities)
        return dict(zip(classes, np.exp(log_probabilities).tolist(), strict=True))

    def _observations(
        self, examples: Sequence[Sequence[api.Scores]], classes: Sequence[str]
    ) -> Observations:
        return Observations.of(
            examples, classes, self.settings.trusted_speech_s, self.settings.typical_speech_s
        )

    def _addition_task(
        self, seen: Observations, labels: np.ndarray, sample_weights: np.ndarray
    ) -> tuple[Regression, np.ndarray, np.ndarray]:
        """The regression, with its targets and sample weights."""
        classes, added = self._arrays["classes"], self._arrays["added"]
        targets = np.where(np.isin(labels, added), np.searchsorted(added, labels), len(added))
        if len(added) and api.OTHER in classes and api.OTHER not in classes[labels]:
            # Set against the known languages alone, a new one would claim every foreign clip.
            rows = np.flatnonzero(targets < len(added))
            seen, sample_weights = (
                seen.with_out_of_set_examples(rows, labels),
                np.tile(sample_weights[rows], 2),
            )
            targets = np.concatenate([targets[rows], np.full(len(rows), len(added))])
        return self._addition(seen), targets, sample_weights

    def _addition(self, seen: Observations) -> Regression:
        """Chooses among the added classes and, last, none of them.

        It uses the tokens alone, since the scores say only that a language is a new one.
        """
        added = self._arrays["added"]
        design = np.zeros((len(seen.trust), len(added) + 1, len(added) + 1))
        design[:, :-1, :-1] = self.settings.spreads.added * np.eye(len(added))
        design[:, :-1, -1] = self.settings.spreads.added * self._tokens(seen)[:, added]
        return Regression(np.zeros(design.shape[:2]), design)

    def _with_added_classes(self, seen: Observations) -> np.ndarray:
        """The log priors, where added classes take their share from `other`, or else from all."""
        added, log_priors = self._arrays["added"], seen.log_priors.copy()
        if len(added):
            shares = self._addition(seen).log_probabilities(self._arrays["addition"])
            knew_other = self._arrays["classes"][-1] == api.OTHER and np.isfinite(log_priors[0, -1])
            givers = slice(-1 if knew_other else 0, None)
            available = np.logaddexp.reduce(log_priors[:, givers], axis=1, keepdims=True)
            log_priors[:, givers] += shares[:, -1:]
            log_priors[:, added] = available + shares[:, :-1]
        return log_priors

    def _correction(self, seen: Observations) -> Regression:
        """Chooses among the classes that have clips."""
        heard, spreads = self._arrays["heard"], self.settings.spreads
        limit = self.settings.max_deviations
        start = self._with_added_classes(seen)[:, heard]
        scores = (seen.scores - self._arrays["score_means"]) / self._arrays["score_deviations"]
        scores = spreads.score * seen.trust * scores.clip(-limit, limit)
        own = np.column_stack([np.full(len(scores), spreads.bias), scores])
        shared = [spreads.sharpness * start, spreads.token * self._tokens(seen)[:, heard]]
        by_class = np.kron(np.eye(len(heard)), own[:, None, :])
        return Regression(start, np.dstack([*shared, by_class]))

    def _tokens(self, seen: Observations) -> np.ndarray:
        centred = seen.tokens - seen.tokens[:, self._arrays["heard"]].mean(axis=1, keepdims=True)
        return seen.trust * centred / self._arrays["token_deviation"]


def _learnable(examples: Sequence[api.Example]) -> list[api.Example]:
    spoken = [example for example in examples if example.inputs[0].speech_s]
    # A handful of clips cannot stand for every other language.
    if len({e.clip.path for e in spoken if e.language == api.OTHER}) < _MIN_OTHER_CLIPS:
        return [example for example in spoken if example.language != api.OTHER]
    return spoken
