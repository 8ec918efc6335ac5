import numpy as np
import pytest
from scipy.special import logsumexp
from scipy.stats import multivariate_normal
from sklearn.mixture import GaussianMixture

from edgelid import EdgelidError, api
from edgelid_plugins.recognizers.gmm_hmm.moments import with_moments
from edgelid_plugins.recognizers.gmm_hmm.topology import HmmTopology
from edgelid_plugins.recognizers.gmm_hmm.training.export import export_onnx
from edgelid_plugins.recognizers.gmm_hmm.training.mixture import Mixture
from edgelid_plugins.recognizers.gmm_hmm.training.state_tree import StateTrees
from edgelid_plugins.recognizers.gmm_hmm.training.viterbi_training import HmmTraining

NO_FLOOR = np.array(1e-12)


def random_mixture(size, rng, dimensions=39):
    shape = (size, dimensions)
    return Mixture(rng.dirichlet([2] * size), rng.normal(0, 1, shape), rng.uniform(0.1, 2, shape))


def test_onnx_scores_match_scipy(tmp_path):
    rng = np.random.default_rng(0)
    frames = rng.normal(0, 1.5, (50, 39)).astype(np.float32)
    training = HmmTraining([(frames, [[("a",)]])], "test")
    training.mixtures = [random_mixture(size, rng) for size in (10, 1, 4, 10, 7, 2)]
    export_onnx(training.linear_forms(), tmp_path / "gmm.onnx")
    [scores] = api.load_onnx(tmp_path / "gmm.onnx").run(None, {"features": frames})
    for column, mixture in zip(scores.T, training.mixtures, strict=True):
        gaussians = zip(mixture.means, mixture.variances, strict=True)
        densities = [multivariate_normal(m, np.diag(v)).logpdf(frames) for m, v in gaussians]
        expected = logsumexp(densities, axis=0, b=mixture.weights[:, None])
        np.testing.assert_allclose(column, expected, rtol=1e-5)


def test_nan_is_never_exported(tmp_path):
    with pytest.raises(EdgelidError, match="NaN"):
        export_onnx(np.full((1, 3, 5), np.nan, np.float32), tmp_path / "gmm.onnx")
    assert not list(tmp_path.iterdir())


@pytest.mark.filterwarnings("ignore:Best performing initialization")
def test_an_em_step_matches_scikit_learn():
    rng = np.random.default_rng(1)
    points, start = rng.normal(0, 1, (500, 3)), random_mixture(4, rng, 3)
    ours = start.reestimated(with_moments(points), NO_FLOOR, 0)
    theirs = GaussianMixture(
        4,
        covariance_type="diag",
        max_iter=1,
        reg_covar=0,
        weights_init=start.weights,
        means_init=start.means,
        precisions_init=1 / start.variances,
    ).fit(points)
    np.testing.assert_allclose(ours.weights, theirs.weights_)
    np.testing.assert_allclose(ours.means, theirs.means_)
    np.testing.assert_allclose(ours.variances, theirs.covariances_)


def test_identical_points_leave_a_finite_mixture():
    moments, floor = with_moments(np.ones((30, 2))), np.array(0.01)
    assert np.isfinite(
        Mixture.single(moments, floor).grown(10, moments, floor, 10).linear_form()
    ).all()


def test_a_tree_splits_on_the_context_that_matters_and_places_unseen_ones():
    phones = ["a", "i", "p", "t", "k"]
    sounds = {"a": 5.0, "i": 5.5, "p": -5.0, "t": -5.2, "k": -4.9}
    untied, rng, sums = HmmTopology.untied(phones), np.random.default_rng(2), {}
    for left in phones:
        for centre in phones:
            if (left, centre) == ("k", "a"):
                continue
            for position, column in enumerate(untied.columns_of([left, centre])[3:]):
                is_coloured = (centre, position) == ("a", 0) and left in "ptk"
                frames = rng.normal(sounds[centre] + 2 * is_coloured, 0.3, (100, 1))
                sums[column] = with_moments(frames).sum(axis=0)
    seen, summed = np.array(list(sums)), np.array(list(sums.values()))
    columns = StateTrees(untied.columns.shape, seen, summed, NO_FLOOR).columns(19, 50)
    first_state = {left: HmmTopology(phones, columns).columns_of([left, "a"])[3] for left in phones}
    assert columns.max() == 18
    assert first_state["a"] == first_state["i"] != first_state["p"] == first_state["t"]
    assert first_state["k"] == first_state["p"]
