"""The report's plots. Each draws on one set of axes, and nothing if no clip bears on it."""

from collections.abc import Mapping, Sequence
from statistics import NormalDist

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from edgelid.evaluation import figures
from edgelid.evaluation.detection import det_curve, log_odds
from edgelid.evaluation.rate import Rate
from edgelid.evaluation.trial import Trial

ScoresByTruth = dict[str, list[float]]

_DET_TICKS = np.array([0.001, 0.01, 0.05, 0.2, 0.5, 0.8])
_DET_RANGE = (0.0005, 0.9)
_HISTOGRAM_BINS = 30
_MAX_CURVES = 6
_MAX_HISTOGRAM_LANGUAGES = 3
_normal_deviate = np.vectorize(NormalDist().inv_cdf)


def draw_det(axes: Axes, trials: Sequence[Trial]) -> None:
    curves = {
        language: curve
        for language in sorted(figures.commonest_truths(trials)[:_MAX_CURVES])
        if (curve := det_curve(trials, language))
    }
    for language, curve in curves.items():
        # A rate of zero lies at infinity on these axes, so it is drawn along their edge.
        axes.plot(*_normal_deviate(np.clip(curve, *_DET_RANGE)), label=language)
    limits = _normal_deviate(_DET_RANGE) + np.array([-0.1, 0])
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(_normal_deviate(_DET_TICKS), [f"{100 * t:g}%" for t in _DET_TICKS])
    axes.set(xlim=limits, ylim=limits, xlabel="False alarms", ylabel="Misses")


def draw_errors(axes: Axes, rates: Mapping[str, Rate]) -> None:
    if rates:
        labels = [f"{band}\n({rate.clips})" for band, rate in rates.items()]
        _draw_rates(axes, range(len(rates)), list(rates.values()))
        axes.set_xticks(range(len(rates)), labels, fontsize=7)
        axes.set(xlim=(-0.5, len(rates) - 0.5), xlabel="Band (clips)", ylabel="Error")
        axes.set_ylim(bottom=0)


def draw_calibration(axes: Axes, trials: Sequence[Trial]) -> None:
    if bins := figures.reliability(trials):
        axes.plot([0, 1], [0, 1], "--", color="grey", linewidth=1, label="calibrated")
        _draw_rates(axes, [entry.confidence for entry in bins], [entry.right for entry in bins])
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        least = min(0.25, bins[0].confidence - 0.05)
        axes.set(xlim=(least, 1.02), ylim=(0, 1.02), xlabel="Confidence", ylabel="Right")


def draw_histogram(axes: Axes, scores: ScoresByTruth) -> None:
    edges = np.histogram_bin_edges(np.concatenate(list(scores.values())), _HISTOGRAM_BINS)
    for truth, values in sorted(scores.items()):
        axes.hist(values, edges.tolist(), histtype="stepfilled", alpha=0.5, label=truth)
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(ylabel="Clips")


def scores_to_plot(trials: Sequence[Trial], language: str) -> dict[str, ScoresByTruth]:
    """The final log odds of `language`, then each score that the decisions were explained by."""
    plots: dict[str, ScoresByTruth] = {}
    are_many = len(figures.commonest_truths(trials)) > _MAX_HISTOGRAM_LANGUAGES
    for trial in trials:
        if not trial.decision.probabilities:
            continue
        is_pooled = are_many and trial.is_known_language and trial.truth != language
        truth = "the rest" if is_pooled else trial.truth
        scores = {f"Log odds of {language}": log_odds(trial, language)}
        for name, score in (trial.decision.explanation or {}).get("scores", {}).items():
            if not isinstance(score, dict):
                scores[name] = score
            elif language in score:
                rival = max(value for each, value in score.items() if each != language)
                scores[f"{name}: {language} minus its best rival"] = score[language] - rival
        for title, score in scores.items():
            if np.isfinite(score):
                plots.setdefault(title, {}).setdefault(truth, []).append(score)
    return plots


def _draw_rates(axes: Axes, positions: Sequence[float], rates: Sequence[Rate]) -> None:
    shares, lows, highs = np.array([(rate.share, rate.low, rate.high) for rate in rates]).T
    axes.errorbar(positions, shares, [shares - lows, highs - shares], fmt="o", capsize=3)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
