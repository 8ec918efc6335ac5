import numpy as np
import pytest

from edgelid import api
from edgelid.host import PluginHost

LANGUAGES = ("es", "en")


def scores(first, second):
    leads = {"first": first, "second": second}
    return [api.Scores({n: np.array([lead, 0], np.float32) for n, lead in leads.items()}, 3.0)]


@pytest.fixture
def fitted(tmp_path):
    """Both scores are equally good, on different scales, and Spanish is three times as common."""

    def fit(**settings):
        rng = np.random.default_rng(0)
        labelled = [
            (scores(*(rng.normal(mean, 1, 2) * [1, 100])), language)
            for language, mean, count in (("es", 1, 1500), ("en", -1, 500))
            for _ in range(count)
        ]
        classifier = PluginHost().build("classifier", "logistic", settings, LANGUAGES, 8000)
        classifier.fit_scores(labelled, tmp_path)
        classifier.load(tmp_path)
        return lambda *leads: classifier.run(*scores(*leads))["es"]

    return fit


def test_it_finds_the_true_odds_whatever_the_scales_and_counts(fitted):
    spanish = fitted()
    assert spanish(1, -100) == pytest.approx(0.5, abs=0.1)
    assert spanish(0.5, 0) == pytest.approx(1 / (1 + np.exp(-1)), abs=0.07)


def test_a_weight_makes_a_score_count_for_less(fitted):
    assert fitted(weights={"second": 0.25})(1, -100) > 0.75
