"""Logistic regression that starts from given log-probabilities and needs evidence to leave them."""

from dataclasses import dataclass, replace

import numpy as np

_MAX_STEPS = 50
_STEP_SIZES = 0.5 ** np.arange(20)
_SETTLED_LOSS = 1e-6


@dataclass(frozen=True)
class Regression:
    start: np.ndarray
    """Logits shaped (examples, classes), which zero weights leave as they are."""
    design: np.ndarray
    """Shaped (examples, classes, weights). A weight is expected to lie within about 1 of zero."""

    def log_probabilities(self, weights: np.ndarray) -> np.ndarray:
        logits = self.start + self.design @ weights
        return logits - np.logaddexp.reduce(logits, axis=1, keepdims=True)

    def fit(self, labels: np.ndarray, worth: np.ndarray) -> np.ndarray:
        """The likeliest weights under a unit Gaussian prior, by Newton's method.

        Each example counts as `worth` observations. How common a class is among them is allowed
        for and not learnt, so that all classes stay equally likely before anything is heard.
        """
        rows = np.arange(len(labels))
        counts = np.bincount(labels, worth, self.start.shape[1])
        sampled = replace(self, start=self.start + np.log(counts))

        def loss(weights: np.ndarray) -> float:
            return weights @ weights / 2 - worth @ sampled.log_probabilities(weights)[rows, labels]

        weights = np.zeros(self.design.shape[2])
        for _ in range(_MAX_STEPS):
            probabilities = np.exp(sampled.log_probabilities(weights))[..., None]
            centred = self.design - (probabilities * self.design).sum(axis=1, keepdims=True)
            gradient = weights - worth @ centred[rows, labels]
            spread = np.concatenate(centred * np.sqrt(worth[:, None, None] * probabilities))
            step = np.linalg.solve(spread.T @ spread + np.eye(len(weights)), gradient)
            before = loss(weights)
            tries = (weights - size * step for size in _STEP_SIZES)
            weights = next((tried for tried in tries if loss(tried) < before), weights)
            if before - loss(weights) < _SETTLED_LOSS:
                break
        return weights
