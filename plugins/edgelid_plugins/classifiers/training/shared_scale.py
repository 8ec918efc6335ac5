"""Fits the weights of further evidence on one class, and one scale for all classes' logits."""

import itertools

import numpy as np

from edgelid_plugins.classifiers.regression import Regression, log_softmax
from edgelid_plugins.classifiers.training.newton import fit_regression

_SCALES = np.geomspace(0.05, 4, 45)
_EXPONENTS = np.linspace(0, 0.8, 9)
_TYPICAL_EXPONENT = 0.3


def fit_shared_scale(
    logits: np.ndarray, opinions: np.ndarray, place: int, speech_s: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, tuple[float, float]]:
    """The opinions' weights against the logits, then the scale and the duration's exponent.

    The opinions are on class number `place`, which has far more than its share of the examples.
    """
    design = np.zeros((*logits.shape, 1 + opinions.shape[1]))
    design[..., 0], design[:, place, 1:] = logits, opinions
    present, among_present = np.unique(labels, return_inverse=True)
    scaled = design[:, present] * speech_s[:, None, None] ** _TYPICAL_EXPONENT
    regression = Regression(np.zeros(scaled.shape[:2]), scaled)
    weights = fit_regression(regression, among_present, np.ones(len(labels)))
    weights /= weights[0]
    rest = labels != place
    return weights[1:], _scaling(design[rest] @ weights, speech_s[rest], labels[rest])


def _scaling(logits: np.ndarray, speech_s: np.ndarray, labels: np.ndarray) -> tuple[float, float]:
    """Every example weighs the same, since most classes have too few to weigh as one."""

    def loss(scaling: tuple[float, float]) -> float:
        log_posteriors = log_softmax(logits * (scaling[0] * speech_s[:, None] ** scaling[1]))
        return -log_posteriors[np.arange(len(labels)), labels].sum()

    return min(itertools.product(_SCALES, _EXPONENTS), key=loss)
