from pathlib import Path

import numpy as np
import pytest
from scipy.stats import binomtest

from edgelid.engine.policy import Policy
from edgelid.evaluation import figures
from edgelid.evaluation.detection import det_curve
from edgelid.evaluation.rate import mean_rate, rate_of
from edgelid.evaluation.summary import summarise
from edgelid.evaluation.summary_text import tables
from edgelid.evaluation.trial import Trial

POLICY = Policy(0.8, {}, {"es", "en", "other"})


def trial(truth, set_name="radio", duration_s=4.0, **probabilities):
    decision = POLICY.decide(probabilities, 0, duration_s, final=True)
    return Trial(set_name, Path("clip.wav"), truth, duration_s, decision)


def test_error_takes_the_likelier_language_whatever_the_status():
    uncertain, foreign = trial("es", es=0.6, en=0.4), trial("es", es=0.06, en=0.04, other=0.9)
    assert figures.error([uncertain, foreign]).count == 0
    assert figures.error([trial("en", es=0.6, en=0.4), trial("en")]).count == 2


def test_balanced_error_averages_sets_and_then_languages():
    trials = [trial("es", es=1)] * 9 + [trial("es", en=1)]
    trials += [trial("en", en=1)] * 50 + [trial("en", "atc", en=1), trial("en", "atc", es=1)]
    trials += [trial("other", "foreign", es=1)] * 7
    assert figures.balanced_error(trials).share == pytest.approx((0.1 + (0 + 0.5) / 2) / 2)


def test_answers_are_counted_apart_from_errors():
    trials = [trial("es", es=1), trial("es", en=1), trial("es", es=0.6, en=0.4), trial("en")]
    trials += [trial("other", other=1)] * 3 + [trial("other", es=1), trial("no_speech")]
    summary = summarise(trials)
    assert (summary.answered.share, summary.answers_right.share) == (0.5, 0.5)
    assert summary.other_given_a_language.share == 0.25
    assert summary.no_speech_given_a_language.share == 0
    assert summary.confusion["es"] == {"es": 1, "en": 1, "uncertain": 1}
    assert summary.confusion["other"] == {"other_language": 3, "es": 1}


@pytest.mark.parametrize(("right", "gap"), [(9, 0.0), (6, 0.3), (10, 0.1)])
def test_calibration_error_is_the_gap_between_confidence_and_accuracy(right, gap):
    trials = [trial("es" if n < right else "en", es=0.9, en=0.1) for n in range(10)]
    assert figures.calibration_error([*trials, trial("es")]) == pytest.approx(gap, abs=1e-9)


def test_a_clip_cut_to_two_seconds_falls_in_the_band_that_ends_there():
    trials = [trial("es", duration_s=seconds, es=1) for seconds in (30, 2.0, 0.4)]
    assert list(figures.error_by_duration(trials)) == ["up to 1 s", "1 to 2 s", "over 10 s"]


@pytest.mark.parametrize(("count", "clips"), [(0, 1), (0, 98), (5, 113), (7, 7)])
def test_intervals_are_wilsons(count, clips):
    rate = rate_of(n < count for n in range(clips))
    expected = binomtest(count, clips).proportion_ci(method="wilson")
    assert (rate.low, rate.high) == pytest.approx(expected, abs=1e-4)


def test_the_interval_of_a_mean_covers_the_true_mean():
    rng = np.random.default_rng(0)
    means = [
        mean_rate([rate_of(rng.random(100) < 0.04), rate_of(rng.random(240) < 0.1)])
        for _ in range(400)
    ]
    assert 0.92 < np.mean([mean.low <= 0.07 <= mean.high for mean in means]) < 0.99


def test_figures_that_no_clip_bears_on_are_left_out():
    summary = summarise([trial("other", other=1)])
    assert summary.balanced_error is None
    assert "Balanced error" not in "".join(map(str, tables(summary)))


def test_a_file_name_cannot_drive_the_terminal():
    assert "\x1b" not in "".join(map(str, tables(summarise([trial("es", "\x1b[2J", es=1)]))))


def test_the_det_curve_trades_misses_for_false_alarms_and_always_misses_no_speech():
    trials = [trial("es", es=p, en=1 - p) for p in (0.9, 0.8, 0.3)] + [trial("es")]
    trials += [trial("en", es=p, en=1 - p) for p in (0.1, 0.6)]
    false_alarms, misses = det_curve(trials, "es")
    assert false_alarms.tolist() == [1, 0.5, 0.5, 0, 0, 0]
    assert misses.tolist() == [0.25, 0.25, 0.5, 0.5, 0.75, 1]
    assert det_curve(trials[:4], "es") is None
