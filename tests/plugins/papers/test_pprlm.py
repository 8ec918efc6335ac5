from math import log
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from edgelid import EdgelidError, api
from edgelid_plugins.scorers.ngrams import distributions


def heard(tokens):
    return {"r": api.Hypothesis(tuple(tokens), 100, 1.0)}


@pytest.fixture
def fitted(build, tmp_path):
    def fit(texts=(("aab", "es"), ("ba", "en"), ("zz", "other")), **settings):
        examples = [SimpleNamespace(inputs=(heard(t),), language=name) for t, name in texts]
        scorer = build("scorer", "pprlm", **settings)
        scorer.fit(SimpleNamespace(examples=lambda: examples, stage="pprlm"), tmp_path)
        scorer.load(tmp_path)
        return scorer

    return fit


# Worked by hand for the tokens a, b, end under the Spanish model, which saw only a, a, b, end.
UNIGRAMS, BIGRAMS, TRIGRAMS = (3 / 7, 2 / 7, 2 / 7), (1, 1 / 2, 1), (1, 0, 1)
ORDERS = np.array([UNIGRAMS, BIGRAMS, TRIGRAMS])
WEIGHTS = np.array([0.1, 0.4, 0.5])
MEAN_PROBABILITIES = np.array([[1 / 3], [3 / 4], [1]])


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, np.log(WEIGHTS @ ORDERS)),
        ({"uniform_weight": 0.03}, np.log(WEIGHTS @ ORDERS + 0.01)),
        ({"interpolation": "log", "additive": [0.01] * 3}, WEIGHTS @ np.log(ORDERS + 0.01)),
        (
            {"interpolation": "log", "additive": [0.027, 0.04, 0.08]},
            WEIGHTS @ np.log(ORDERS + np.array([[0.027], [0.04], [0.08]])),
        ),
        (
            {"interpolation": "log", "mean_divisor": 6},
            WEIGHTS @ np.log(ORDERS + MEAN_PROBABILITIES / 6),
        ),
    ],
)
def test_scores_follow_the_equations(fitted, settings, expected):
    assert fitted(**settings).run(heard("ab")).values["r"][0] == pytest.approx(expected.mean())


def test_each_order_can_keep_its_own_score(fitted):
    values = fitted(interpolation="none").run(heard("ab")).values
    assert list(values) == ["r.unigram", "r.bigram", "r.trigram"]
    assert values["r.bigram"][0] == pytest.approx(log(1 / 2) / 3)
    assert np.isfinite(values["r.trigram"]).all()


def test_silence_tokens_count_only_when_asked(fitted):
    texts = [(["a", "<sil>", "b"], "es"), ("ab", "en")]
    spanish, english = fitted(texts).run(heard(texts[0][0])).values["r"]
    assert spanish > english
    spanish, english = fitted(texts, silence=False).run(heard(texts[0][0])).values["r"]
    assert spanish == english


@pytest.mark.parametrize("smoothing", ["none", "katz", "kneser-ney"])
@given(st.integers(0, 1000), st.integers(1, 9), st.sampled_from([0, 0.05, 0.5, 3, 50]))
def test_distributions_sum_to_one(smoothing, seed, tokens, density):
    counts = np.random.default_rng(seed).poisson(density, (2, 2, *[tokens] * 3)).astype(np.float32)
    for order in distributions(counts, smoothing):
        sums = order.sum(axis=-1)
        if smoothing == "none":
            sums = sums[sums > 0]
        else:
            assert (order > 0).all()
        np.testing.assert_allclose(sums, 1, rtol=1e-5)


def test_katz_discounts_by_good_turing():
    frequencies = {1: 120, 2: 40, 3: 20, 4: 12, 5: 8, 6: 5, 9: 1}
    counts = np.zeros((20, 20, 20))
    counts.ravel()[: 2 * 206 : 2] = np.random.default_rng(0).permutation(
        np.repeat(list(frequencies), list(frequencies.values()))
    )
    kept = distributions(counts, "katz")[2] * counts.sum(axis=-1, keepdims=True)
    trusted = 6 * 5 / 120
    np.testing.assert_allclose(kept[counts == 1], (2 * 40 / 120 - trusted) / (1 - trusted))
    np.testing.assert_allclose(kept[counts == 9], 9)


def test_kneser_ney_backs_off_to_tokens_that_follow_many_others():
    counts = np.zeros((6, 6, 6))
    counts[0, 0, 1] = 50
    counts[0, [1, 2, 3], 2] = 1
    katz, kneser_ney = (distributions(counts, name)[1][0, 5] for name in ("katz", "kneser-ney"))
    assert katz[1] > katz[2]
    assert kneser_ney[2] == pytest.approx(2 * kneser_ney[1])


def test_a_language_without_clips_is_named(fitted):
    with pytest.raises(EdgelidError, match="'pprlm' has no clip in 'en'"):
        fitted([("ab", "es")])


def test_words_are_refused_before_they_fill_the_memory(fitted):
    with pytest.raises(EdgelidError, match="Give it a phone decoder"):
        fitted([([f"w{n}" for n in range(2000)], "es"), ("a", "en")])
