"""Passes one classifier's answer on to another."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edgelid import api

_MIN_PROBABILITY = 1e-30


class Prior(api.Adaptable, api.Scorer):
    """A classifier's log-probability for each class. Its inputs: that classifier, its scorers."""

    def adapt(self, examples: Sequence[api.Example], folder: Path) -> None:
        # Windows are pooled by name, so even one without speech must name every class.
        classes = {name: None for example in examples for name in example.inputs[0]}
        api.save_arrays(folder / "prior.npz", classes=list(classes))

    def load(self, folder: Path) -> None:
        self._classes = api.load_arrays(folder / "prior.npz")["classes"].tolist()

    def run(self, probabilities: api.Probabilities, *scores: api.Scores) -> api.Scores:
        values = {
            name: np.log([max(probabilities.get(name, 1.0), _MIN_PROBABILITY)], dtype=np.float32)
            for name in self._classes
        }
        return api.Scores(values, min(s.speech_s for s in scores) if probabilities else 0.0)
