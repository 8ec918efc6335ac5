"""Logistic regression that starts from given log-probabilities and needs evidence to leave them."""

from dataclasses import dataclass

import numpy as np


def log_softmax(logits: np.ndarray) -> np.ndarray:
    return logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True)


@dataclass(frozen=True)
class Regression:
    start: np.ndarray
    """Logits shaped (examples, classes), which zero weights leave as they are."""
    design: np.ndarray
    """Shaped (examples, classes, weights). A weight is expected to lie within about 1 of zero."""

    def log_probabilities(self, weights: np.ndarray) -> np.ndarray:
        return log_softmax(self.start + self.design @ weights)
