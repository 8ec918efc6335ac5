"""A classifier for many languages, most of which have few clips or none to fit on."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from edgelid import api
from edgelid_plugins.classifiers.calibration import CalibratedClassifier
from edgelid_plugins.classifiers.score_vector import score_vector


class SecondOpinion(CalibratedClassifier):
    """The first input has a logit for each language. The others speak for or against just one."""

    class Settings(CalibratedClassifier.Settings):
        language: str = "en"

    settings: Settings

    def fit(self, data: api.TrainingSet, folder: Path) -> None:
        """Half of the examples are in `language`, since most of the weights are its own."""
        language = self.settings.language
        own = [clip for clip in data.clips if clip.language == language]
        # Drawn evenly, languages that the logits hardly know would make every answer timid.
        rest = {
            replace(clip, language=api.OTHER): clip.language
            for clip in data.clips
            if clip.language not in (language, api.OTHER)
        }
        if not own or not rest:
            raise api.EdgelidError(f"Give the classifier clips in {language!r} and in others.")
        labelled = [
            (example.inputs, rest.get(example.clip, language))
            for clips in (own, list(rest))
            for example in data.with_clips(clips).examples()
        ]
        self.fit_scores(labelled, folder)

    def fit_scores(
        self, labelled: Sequence[tuple[Sequence[api.Scores], str]], folder: Path
    ) -> None:
        from edgelid_plugins.classifiers.training.shared_scale import fit_shared_scale

        heard = [(scores, name) for scores, name in labelled if self.has_speech(scores)]
        weights, scaling = fit_shared_scale(
            np.array([self._logits(scores) for scores, _ in heard]),
            np.array([_opinions(scores) for scores, _ in heard]),
            self.languages.index(self.settings.language),
            np.array([self.trusted_s(scores) for scores, _ in heard]),
            np.array([self.languages.index(name) for _, name in heard]),
        )
        path = folder / "classifier.npz"
        api.save_arrays(path, classes=self.languages, scaling=scaling, weights=weights)

    def class_scores(self, scores: Sequence[api.Scores]) -> np.ndarray:
        logits = self._logits(scores)
        if all(scored.values for scored in scores):  # a list of words may have gone unsearched
            place = self.languages.index(self.settings.language)
            logits[place] += self.arrays["weights"] @ _opinions(scores)
        return logits

    def _logits(self, scores: Sequence[api.Scores]) -> np.ndarray:
        logits = score_vector(scores[:1], "absolute").astype(float)
        if len(logits) != len(self.languages):
            raise api.EdgelidError("The classifier's first input needs one score per language.")
        return logits


def _opinions(scores: Sequence[api.Scores]) -> np.ndarray:
    return np.append(score_vector(scores[1:], "differential") if scores[1:] else [], 1.0)
