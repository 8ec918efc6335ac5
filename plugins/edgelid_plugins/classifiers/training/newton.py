"""Fits a logistic regression."""

from dataclasses import replace

import numpy as np

from edgelid_plugins.classifiers.regression import Regression

_MAX_STEPS = 50
_STEP_SIZES = 0.5 ** np.arange(20)
_SETTLED_LOSS = 1e-6


def fit_regression(
    regression: Regression, labels: np.ndarray, sample_weights: np.ndarray
) -> np.ndarray:
    """The likeliest weights under a unit Gaussian prior, by Newton's method.

    Each example has its sample weight. How common a class is among them is allowed
    for and not learnt, so that all classes stay equally likely before anything is heard.
    """
    rows = np.arange(len(labels))
    counts = np.bincount(labels, sample_weights, regression.start.shape[1])
    sampled = replace(regression, start=regression.start + np.log(counts))

    def loss(weights: np.ndarray) -> float:
        return (
            weights @ weights / 2
            - sample_weights @ sampled.log_probabilities(weights)[rows, labels]
        )

    weights = np.zeros(regression.design.shape[2])
    for _ in range(_MAX_STEPS):
        probabilities = np.exp(sampled.log_probabilities(weights))[..., None]
        centred = regression.design - (probabilities * regression.design).sum(axis=1, keepdims=True)
        gradient = weights - sample_weights @ centred[rows, labels]
        spread = np.concatenate(centred * np.sqrt(sample_weights[:, None, None] * probabilities))
        step = np.linalg.solve(spread.T @ spread + np.eye(len(weights)), gradient)
        before = loss(weights)
        tries = (weights - size * step for size in _STEP_SIZES)
        weights = next((tried for tried in tries if loss(tried) < before), weights)
        if before - loss(weights) < _SETTLED_LOSS:
            break
    return weights
