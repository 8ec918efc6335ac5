import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression

from edgelid_plugins.classifiers.regression import Regression
from edgelid_plugins.classifiers.training.newton import fit_regression


def two_classes(features):
    design = np.stack([np.zeros_like(features), features], axis=1)
    return Regression(np.zeros(design.shape[:2]), design)


def test_it_agrees_with_scikit_learn():
    labels = np.arange(200) % 2
    features = np.random.default_rng(0).normal(size=(200, 3)) + labels[:, None] * [2, -1, 0]
    expected = LogisticRegression(fit_intercept=False, tol=1e-8).fit(features, labels).coef_[0]
    assert fit_regression(two_classes(features), labels, np.ones(200)) == pytest.approx(
        expected, abs=1e-3
    )


def test_a_common_class_gains_no_bias():
    labels = (np.arange(200) < 10).astype(int)
    assert fit_regression(two_classes(np.ones((200, 1))), labels, np.ones(200)) == pytest.approx(
        0, abs=1e-6
    )
