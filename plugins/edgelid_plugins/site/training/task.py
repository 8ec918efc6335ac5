"""A regression with its examples, to be fitted in part or with caution."""

from dataclasses import dataclass

import numpy as np

from edgelid_plugins.classifiers.regression import Regression
from edgelid_plugins.classifiers.training.newton import fit_regression


@dataclass(frozen=True)
class Task:
    regression: Regression
    labels: np.ndarray
    sample_weights: np.ndarray

    def fitted(self, free: slice) -> np.ndarray:
        """The likeliest weights, with all but the `free` ones held at zero."""
        part = Regression(self.regression.start, self.regression.design[..., free])
        weights = np.zeros(self.regression.design.shape[-1])
        weights[free] = fit_regression(part, self.labels, self.sample_weights)
        return weights

    def shrunk(self, best: np.ndarray, safe: np.ndarray, min_gain: float) -> np.ndarray:
        """`safe` unless `best` gains more than `min_gain`, and nearer `best` the more it does."""
        gain = self._log_likelihood(best) - self._log_likelihood(safe)
        return best + (min_gain / gain) ** 2 * (safe - best) if gain > min_gain else safe

    def _log_likelihood(self, weights: np.ndarray) -> float:
        start = self.regression.start + np.log(np.bincount(self.labels, self.sample_weights))
        logs = Regression(start, self.regression.design).log_probabilities(weights)
        return self.sample_weights @ logs[np.arange(len(logs)), self.labels]
