"""The tool that reruns the papers' tables must measure the plugins as a model runs them."""

import numpy as np
import pytest

from edgelid import api
from edgelid_plugins.classifiers.gaussian import GaussianClassifier
from edgelid_plugins.scorers.pprlm import Pprlm
from tests.plugins.papers.test_paper_systems import small_system
from tools.paper_tables import markdown
from tools.paper_tables.cordoba import SWEEP
from tools.paper_tables.decoding import Decoded, Decoders
from tools.paper_tables.stacked import Judge, Phonotactics, build, gaussian, labels
from tools.paper_tables.tables import Row, Table


def random_clips(count):
    rng = np.random.default_rng(0)

    def heard(name):
        tokens = rng.choice(["a", "b", "c", "<sil>"], rng.integers(20)).tolist()
        return {name: api.Hypothesis(tuple(tokens), 100, 1.0)}

    return [Decoded((heard("es"), heard("en")), ("es", "en")[n % 2]) for n in range(count)]


@pytest.mark.parametrize("interpolation", ["linear", "log", "none"])
def test_stacked_scores_are_the_plugins(tmp_path, interpolation):
    clips, factor = random_clips(80), {"mean_divisor": 6.0, "silence": False}
    mixing = {"interpolation": interpolation, "weights": (0.2, 0.3, 0.5)}
    scorer = build(Pprlm, **factor, **mixing)
    counts = scorer.count([(clip.hypotheses, clip.language) for clip in clips])
    api.save_arrays(tmp_path / "ngrams.npz", tokens=["<sil>", "a", "b", "c"], counts=counts)
    scorer.load(tmp_path)
    each = [[scorer.run(*clip.hypotheses)] for clip in clips]
    classifier = build(GaussianClassifier, covariance="diagonal", gaussians=2)
    classifier.arrays = classifier.fit_classes(each, labels(clips))
    stacked = Phonotactics.of(clips, clips, **factor).scores(**mixing)
    together = gaussian(stacked, clips, covariance="diagonal", gaussians=2)(stacked, None)
    np.testing.assert_allclose(together, [classifier.class_scores(s) for s in each], atol=0.01)


def test_the_sweep_has_every_weighting_in_tenths():
    assert len(set(SWEEP)) == 66
    np.testing.assert_allclose(np.sum(SWEEP, axis=1), 1)


def test_every_set_of_a_language_weighs_the_same():
    clips = [Decoded((), "es", "a"), Decoded((), "en", "a"), *[Decoded((), "en", "b")] * 3]
    assert Judge(clips).errors(np.eye(2)[[0, 0, 1, 1, 1]]) == (0, 50, 25)


def test_gains_are_judged_by_direction_and_written_in_place():
    table = Table("T", ("All",), [Row("Base", (8.0,), None), Row("New", (6.0,), None)])
    measured = {"A": [(9,), (7,)], "B": [(9,), (9.2,)], "C": [(9,), (11,)]}
    gains = markdown.gains([(table, measured)])
    assert gains.endswith(
        "| -25% | 9.0 → 7.0, agrees | 9.0 → 9.2, **level** | 9.0 → 11.0, **opposite** |"
    )
    page = markdown.rewritten("a\n<!-- gains -->\nold\n<!-- /gains -->\nb", {"gains": gains})
    assert page == f"a\n<!-- gains -->\n{gains}\n<!-- /gains -->\nb"


def test_clips_are_drawn_from_the_half_asked_for_and_decoded_once(folder, train_toy, capsys):
    train_toy(folder, small_system())
    decoders = Decoders(folder / "toy.toml", "words", folder / "cache")
    log = decoders.on_training(["language"], 10)
    assert (len(log.clips), log.listed) == (10, {"es": 12, "en": 12})
    assert "decoded: fitted" in capsys.readouterr().err
    assert decoders.on_training(["language"], 10) == log
    assert not capsys.readouterr().err
