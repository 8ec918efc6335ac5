"""Fits the power of the speech's duration that makes class scores into log-probabilities."""

import numpy as np

from edgelid_plugins.classifiers.regression import log_softmax

_SCALES = np.geomspace(0.01, 1000, 121)
_EXPONENTS = np.linspace(0, 1, 11)


def fit_scaling(
    class_scores: np.ndarray, speech_s: np.ndarray, labels: np.ndarray
) -> tuple[float, float]:
    """The scale and exponent with the least cross-entropy, each class weighing the same."""
    counts = np.bincount(labels)[labels, None]
    # Platt's softened targets: a few clips, all right, must not buy certainty.
    is_true = labels[:, None] == np.arange(class_scores.shape[1])
    targets = (is_true * counts + 1) / (counts + class_scores.shape[1]) / counts

    def loss(scaling: tuple[float, float]) -> float:
        log_posterior = log_softmax(class_scores * (scaling[0] * speech_s[:, None] ** scaling[1]))
        # Odds longer than the clips can bear out count no further, or a few would set the scale.
        bounded = np.maximum(log_posterior, -np.log(counts + 1))
        return -(targets * log_softmax(bounded)).sum()

    return min(((scale, exponent) for scale in _SCALES for exponent in _EXPONENTS), key=loss)
