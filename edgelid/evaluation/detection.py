"""One language's misses against its false alarms, as the threshold moves."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from edgelid.decision import OTHER
from edgelid.evaluation.trial import Trial

_MIN_PROBABILITY = 1e-30


def log_odds(trial: Trial, language: str) -> float:
    """Of `language` against the other named ones. Minus infinity for `no_speech`."""
    named = {name: p for name, p in trial.decision.probabilities.items() if name != OTHER}
    if not named:
        return -math.inf
    own = named.pop(language, 0.0)
    return math.log(max(own, _MIN_PROBABILITY) / max(sum(named.values()), _MIN_PROBABILITY))


def det_curve(
    trials: Sequence[Trial], language: str
) -> tuple[NDArray[np.float64], NDArray[np.float64]] | None:
    """False alarm and miss rates. None without clips both of `language` and of a rival."""
    known = [trial for trial in trials if trial.is_known_language]
    targets = np.sort([log_odds(t, language) for t in known if t.truth == language])
    rivals = np.sort([log_odds(t, language) for t in known if t.truth != language])
    if not len(targets) or not len(rivals):
        return None
    thresholds = np.unique([-np.inf, *targets, *rivals])
    false_alarms = 1 - np.searchsorted(rivals, thresholds, "right") / len(rivals)
    return false_alarms, np.searchsorted(targets, thresholds, "right") / len(targets)
