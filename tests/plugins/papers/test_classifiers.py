import numpy as np
import pytest
from scipy.spatial.distance import seuclidean
from scipy.special import log_softmax
from sklearn.cluster import KMeans
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.mixture import GaussianMixture
from sklearn.naive_bayes import GaussianNB

from edgelid import EdgelidError, api
from edgelid_plugins.classifiers.score_vector import score_vector
from edgelid_plugins.classifiers.training.lloyd import lloyd_clusters

LANGUAGES = ("es", "en", "fr")
RNG = np.random.default_rng(0)
LABELS = np.repeat([0, 1, 2], [3000, 2000, 1000])
VECTORS = np.vstack(
    [
        RNG.normal(n, 1, (size, 6)) @ (np.eye(6) + RNG.normal(0, 0.2, (6, 6)))
        for n, size in enumerate(np.bincount(LABELS))
    ]
)
JUDGED = RNG.normal(1, 1, (20, 6))
EVEN = [1 / 3] * 3


def scores(vector):
    return [api.Scores({"r.bigram": vector[:3], "r.trigram": vector[3:]}, 3.0)]


@pytest.fixture
def class_scores(build):
    def fit_and_score(plugin="gaussian", vectors=VECTORS, labels=LABELS, judged=JUDGED, **settings):
        classifier = build("classifier", plugin, LANGUAGES, **settings)
        classifier.arrays = classifier.fit_classes([scores(v) for v in vectors], labels)
        return np.array([classifier.class_scores(scores(vector)) for vector in judged])

    return fit_and_score


@pytest.mark.parametrize(
    ("settings", "reference"),
    [
        ({"covariance": "shared", "priors": True}, LinearDiscriminantAnalysis(solver="lsqr")),
        ({"covariance": "diagonal"}, GaussianNB(priors=EVEN)),
        ({"covariance": "diagonal", "priors": True}, GaussianNB()),
        ({"covariance": "full"}, QuadraticDiscriminantAnalysis(priors=EVEN)),
        ({"covariance": "full", "priors": True}, QuadraticDiscriminantAnalysis()),
    ],
)
def test_posteriors_match_scikit_learn(class_scores, settings, reference):
    ours = log_softmax(class_scores(vector="absolute", shrinkage=0, **settings), axis=1)
    theirs = reference.fit(VECTORS, LABELS).predict_log_proba(JUDGED)
    np.testing.assert_allclose(ours, theirs, rtol=2e-3, atol=2e-3)


def test_the_distance_is_euclidean_in_weighted_standard_deviations(class_scores):
    weights = {"bigram": 0.2, "trigram": 0.8}
    ours = class_scores(
        vector="absolute", covariance="diagonal", measure="distance", weights=weights
    )
    own = VECTORS[LABELS == 1]
    variances = own.var(axis=0) / np.repeat([0.2, 0.8], 3)
    theirs = [seuclidean(vector, own.mean(axis=0), variances) ** 2 for vector in JUDGED]
    np.testing.assert_allclose(-2 * ours[:, 1], theirs, rtol=1e-5)


def test_a_weight_of_zero_takes_a_score_out_of_the_likelihood(class_scores):
    ours = class_scores(vector="absolute", covariance="diagonal", weights={"trigram": 0})
    theirs = GaussianNB(priors=EVEN).fit(VECTORS[:, :3], LABELS).predict_log_proba(JUDGED[:, :3])
    np.testing.assert_allclose(log_softmax(ours, axis=1), theirs, atol=1e-5)


def test_split_mixtures_match_scikit_learn_on_clear_clusters(class_scores):
    centres = np.array([0, 0, 0, 20, 20, 50])[np.arange(len(VECTORS)) % 6, None]
    vectors, judged = VECTORS + centres, JUDGED + centres[:20]
    settings = {"vector": "absolute", "covariance": "diagonal", "gaussians": 3}
    ours = class_scores(vectors=vectors, judged=judged, **settings) - 3 * np.log(2 * np.pi)
    for label in range(3):
        theirs = GaussianMixture(3, covariance_type="diag", random_state=0)
        theirs.fit(vectors[label == LABELS])
        np.testing.assert_allclose(ours[:, label], theirs.score_samples(judged), rtol=1e-4)


def test_overlapping_clusters_are_where_k_means_leaves_them():
    points = VECTORS[:500] / VECTORS[:500].std(axis=0)
    owners = lloyd_clusters(VECTORS[:500], 4, 8)
    centres = np.array([points[owners == number].mean(axis=0) for number in range(4)])
    assert KMeans(4, init=centres, n_init=1).fit_predict(points).tolist() == owners.tolist()


def test_a_differential_is_the_own_score_minus_the_mean_of_the_others():
    scored = api.Scores({"each": np.array([5.0, 2.0, 1.0]), "single": np.array([7.0])}, 1.0)
    assert score_vector([scored], "differential").tolist() == [3.5, -1.0, 7.0]


def test_average_and_bias_removal(class_scores):
    averages = (JUDGED[:, :3] + JUDGED[:, 3:]) / 2
    np.testing.assert_allclose(class_scores("average"), averages)
    bias = VECTORS.reshape(-1, 3).mean(axis=0)
    np.testing.assert_allclose(class_scores("average", remove_bias=True), averages - bias)


@pytest.mark.parametrize("covariance", ["shared", "diagonal", "full"])
def test_scores_that_never_vary_leave_no_nan(class_scores, covariance):
    vectors = np.hstack([VECTORS[:, :3], np.ones((len(VECTORS), 3))])[::20]
    ours = class_scores(vectors=vectors, labels=LABELS[::20], covariance=covariance, gaussians=2)
    assert np.isfinite(ours).all()


def test_too_few_clips_for_the_mixture_are_reported_by_language(class_scores):
    with pytest.raises(EdgelidError, match="25 clips in 'fr' are too few for 4 Gaussians"):
        class_scores(vectors=VECTORS[::40], labels=LABELS[::40], gaussians=4)


def test_a_misspelt_weight_is_refused(class_scores):
    with pytest.raises(EdgelidError, match="Did you mean 'trigram'"):
        class_scores(weights={"trigam": 1})
