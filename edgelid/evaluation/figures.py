"""The figures of an evaluation, as plain functions of its trials."""

import bisect
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import TypeVar

from edgelid.decision import OTHER
from edgelid.evaluation.rate import Rate, mean_rate, rate_of
from edgelid.evaluation.trial import Trial

Key = TypeVar("Key")

DURATION_EDGES_S = (1.0, 2.0, 3.0, 5.0, 10.0)
SNR_EDGES_DB = (10.0, 15.0, 20.0, 25.0, 30.0)
_CONFIDENCE_BINS = 10


@dataclass(frozen=True)
class ConfidenceBin:
    confidence: float
    right: Rate


def grouped(trials: Iterable[Trial], key: Callable[[Trial], Key]) -> dict[Key, list[Trial]]:
    groups = defaultdict(list)
    for trial in trials:
        groups[key(trial)].append(trial)
    return dict(groups)


def error(trials: Iterable[Trial]) -> Rate | None:
    """How often the likeliest language is wrong, whatever the status. `no_speech` is wrong."""
    return rate_of(trial.choice != trial.truth for trial in trials if trial.is_known_language)


def error_by(trials: Iterable[Trial], key: Callable[[Trial], Key]) -> dict[Key, Rate]:
    return {name: rate for name, group in grouped(trials, key).items() if (rate := error(group))}


def error_by_language(trials: Iterable[Trial]) -> dict[str, Rate]:
    """Each language's error, averaged over the sets that hold it."""
    return {
        language: rate
        for language, group in sorted(grouped(trials, lambda trial: trial.truth).items())
        if (rate := mean_rate(error_by(group, lambda trial: trial.set_name).values()))
    }


def balanced_error(trials: Iterable[Trial]) -> Rate | None:
    """The mean of the languages' errors, so that neither a large set nor a language dominates."""
    return mean_rate(error_by_language(trials).values())


def error_by_duration(trials: Iterable[Trial]) -> dict[str, Rate]:
    return _error_by_band(trials, lambda trial: trial.duration_s, DURATION_EDGES_S, "s")


def error_by_snr(trials: Iterable[Trial]) -> dict[str, Rate]:
    measured = [trial for trial in trials if trial.snr_db is not None]
    return _error_by_band(measured, lambda trial: trial.snr_db or 0.0, SNR_EDGES_DB, "dB")


def answered(trials: Iterable[Trial]) -> Rate | None:
    """How many clips in the languages on offer were given a language."""
    return rate_of(bool(trial.decision.language) for trial in trials if trial.is_known_language)


def answers_right(trials: Iterable[Trial]) -> Rate | None:
    """How many of those answers were right."""
    given = [trial for trial in trials if trial.is_known_language and trial.decision.language]
    return rate_of(trial.answer == trial.truth for trial in given)


def given_a_language(trials: Iterable[Trial], truth: str = OTHER) -> Rate | None:
    """How many clips of another language, or of `no_speech`, were given a language."""
    return rate_of(bool(trial.decision.language) for trial in trials if trial.truth == truth)


def confusion(trials: Iterable[Trial]) -> dict[str, dict[str, int]]:
    """Counts by truth, then by answer."""
    groups = grouped(trials, lambda trial: trial.truth)
    return {truth: dict(Counter(t.answer for t in group)) for truth, group in groups.items()}


def counted_as_other(trials: Iterable[Trial]) -> dict[str, int]:
    """How many clips bear each language that is not on offer, the commonest first."""
    labels = (trial.clip.language for trial in trials if trial.clip and trial.truth == OTHER)
    return dict(Counter(label for label in labels if label != OTHER).most_common())


def commonest_truths(trials: Iterable[Trial]) -> list[str]:
    """The languages on offer that the clips hold, the commonest first."""
    counts = Counter(trial.truth for trial in trials if trial.is_known_language)
    return [language for language, _ in counts.most_common()]


def reliability(trials: Iterable[Trial]) -> list[ConfidenceBin]:
    """How often the likeliest class was right, in equal bins of its probability."""

    def bin_number(trial: Trial) -> int:
        return min(int(trial.decision.confidence * _CONFIDENCE_BINS), _CONFIDENCE_BINS - 1)

    judged = [trial for trial in trials if trial.truth in trial.decision.probabilities]
    return [
        ConfidenceBin(statistics.fmean(trial.decision.confidence for trial in group), right)
        for _, group in sorted(grouped(judged, bin_number).items())
        if (right := rate_of(trial.decision.likeliest == trial.truth for trial in group))
    ]


def calibration_error(trials: Iterable[Trial]) -> float | None:
    """The expected calibration error: the mean gap between confidence and being right."""
    bins = reliability(trials)
    gaps = [abs(entry.confidence - entry.right.share) for entry in bins]
    return statistics.fmean(gaps, [entry.right.clips for entry in bins]) if bins else None


def _error_by_band(
    trials: Iterable[Trial], measure: Callable[[Trial], float], edges: Sequence[float], unit: str
) -> dict[str, Rate]:
    between = [f"{low:g} to {high:g}" for low, high in pairwise(edges)]
    labels = [f"up to {edges[0]:g}", *between, f"over {edges[-1]:g}"]
    rates = error_by(trials, lambda trial: bisect.bisect_left(edges, measure(trial)))
    return {f"{labels[band]} {unit}": rates[band] for band in sorted(rates)}
