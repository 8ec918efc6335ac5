from pathlib import Path

import numpy as np
import pytest

from edgelid.adaptation.comparison import Comparison, Verdict, misses
from edgelid.adaptation.hold_out import HoldOut
from edgelid.engine.policy import Policy
from edgelid.evaluation.trial import Trial

RIGHT, UNSURE, WRONG = 0.99, 0.6, 0.01


def trials(**probabilities_of_the_truth):
    policy = Policy(0.8, {}, ("es", "en", "other"))
    return [
        Trial("", Path(), truth, 1, policy.decide({truth: p, rival: 1 - p}, 0, 1, True))
        for truth, listed in probabilities_of_the_truth.items()
        for rival in ["en" if truth == "es" else "es"]
        for p in listed
    ]


def compared(before, after, groups=None):
    return Comparison(before, after, HoldOut("speaker", groups or range(len(before)), []))


@pytest.mark.parametrize("count", [5, 50, 300])
def test_one_clip_settles_nothing(count):
    perfect = trials(es=[RIGHT] * count, en=[RIGHT] * 50)
    one_wrong = trials(es=[WRONG] + [RIGHT] * (count - 1), en=[RIGHT] * 50)
    assert compared(perfect, one_wrong).verdict() is Verdict.NO_CLEAR_DIFFERENCE
    assert compared(one_wrong, perfect).verdict() is Verdict.NO_CLEAR_DIFFERENCE


@pytest.mark.parametrize(("truth", "spoilt"), [("en", UNSURE), ("en", WRONG), ("other", WRONG)])
def test_unanswered_calls_and_other_languages_count(truth, spoilt):
    good = trials(es=[RIGHT] * 44, **{truth: [RIGHT] * 44})
    bad = trials(es=[RIGHT] * 44, **{truth: [spoilt] * 5 + [RIGHT] * 39})
    assert compared(good, bad).verdict() is Verdict.HARMS
    assert compared(bad, good).verdict() is Verdict.HELPS
    assert misses(bad).share == pytest.approx(5 / 88)


def test_the_interval_holds_for_new_speakers_who_differ():
    rng = np.random.default_rng(0)

    def ten_speakers():
        is_missed = rng.random((10, 10)) < rng.beta(1, 4, (10, 1))
        es, en = np.where(is_missed, WRONG, RIGHT).reshape(2, -1)
        return trials(es=es, en=en)

    held = 0
    for seen, unseen in ((ten_speakers(), ten_speakers()) for _ in range(200)):
        expected = compared(seen, seen, [n // 10 for n in range(100)]).expected_misses(seen)
        held += expected.low <= misses(unseen).share <= expected.high
    assert 180 <= held < 200
