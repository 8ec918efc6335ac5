"""Fits one scale for all classes' logits, and the weights of further evidence on one class."""

import numpy as np

from edgelid_plugins.classifiers.regression import Regression
from edgelid_plugins.classifiers.training.newton import fit_regression

_EXPONENTS = np.linspace(0, 0.8, 9)


def fit_shared_scale(
    logits: np.ndarray, opinions: np.ndarray, place: int, speech_s: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, tuple[float, float]]:
    """The opinions' weights against the logits, then the scale and the duration's exponent.

    The opinions are on class number `place`. Classes that have no example take no part.
    """
    design = np.zeros((*logits.shape, 1 + opinions.shape[1]))
    design[..., 0], design[:, place, 1:] = logits, opinions
    present, labels, counts = np.unique(labels, return_inverse=True, return_counts=True)
    design, rows = design[:, present], np.arange(len(labels))

    def fitted(exponent: float) -> tuple[float, float, np.ndarray]:
        scaled = design * speech_s[:, None, None] ** exponent
        weights = fit_regression(
            Regression(np.zeros(design.shape[:2]), scaled), labels, np.ones(len(labels))
        )
        log_posteriors = Regression(np.log(counts), scaled).log_probabilities(weights)
        return -log_posteriors[rows, labels].sum(), exponent, weights

    _, exponent, weights = min(map(fitted, _EXPONENTS), key=lambda fit: fit[0])
    return weights[1:] / weights[0], (weights[0], exponent)
