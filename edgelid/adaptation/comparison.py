"""The original model against the adapted one, on clips that neither learnt from."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from edgelid.adaptation.hold_out import HoldOut
from edgelid.decision import OTHER
from edgelid.evaluation import figures
from edgelid.evaluation.rate import Rate, mean_rate, rate_of
from edgelid.evaluation.table import Table
from edgelid.evaluation.trial import Trial

_SWAPPED_ERROR = 0.9
# In standard errors. One clip alone always makes less than one.
_CLEAR_GAIN = 1.64
_CLEAR_HARM = -1.0
_FEWEST_IN_A_CLASS = 20
"""A class with fewer clips weighs that much less, or each of them would settle the matter."""


class Verdict(Enum):
    HELPS = auto()
    NO_CLEAR_DIFFERENCE = auto()
    HARMS = auto()


@dataclass(frozen=True)
class Comparison:
    before: Sequence[Trial]
    after: Sequence[Trial]
    hold_out: HoldOut

    def has_swapped_labels(self) -> bool:
        """Adapting would learn such labels well, and then answer wrongly with confidence."""
        known = [trial for trial in self.before if trial.truth in trial.decision.probabilities]
        errors = figures.error_by_language(known).values()
        return sum(error.share > _SWAPPED_ERROR for error in errors) >= 2

    def verdict(self) -> Verdict:
        """By a paired test of each clip's cost."""
        counts = Counter(trial.truth for trial in self.before)
        weights = {name: 1 / max(count, _FEWEST_IN_A_CLASS) for name, count in counts.items()}
        gains = [
            weights[before.truth] * (_cost(before) - _cost(after))
            for before, after in zip(self.before, self.after, strict=True)
        ]
        # One more clip's worth of doubt, so that many changes too small to matter are not clear.
        standard_errors = sum(gains) / math.hypot(*gains, min(weights.values()))
        if standard_errors < _CLEAR_HARM:
            return Verdict.HARMS
        return Verdict.HELPS if standard_errors > _CLEAR_GAIN else Verdict.NO_CLEAR_DIFFERENCE

    def expected_misses(self, trials: Sequence[Trial]) -> Rate:
        """With the range in which the figure for as many new calls should fall."""
        measured = misses(trials)
        # New calls vary as much as these did, which doubles the variance.
        widening = math.sqrt(2 * _design_effect(trials, self.hold_out.groups))
        low = measured.share - widening * (measured.share - measured.low)
        high = measured.share + widening * (measured.high - measured.share)
        return replace(measured, low=max(low, 0.0), high=min(high, 1.0))

    def table(self) -> Table:
        before, after = self._figures(self.before), self._figures(self.after)
        heading = f"{len(self.after)} clips, held out by {self.hold_out.unit}"
        return Table([heading, "Before", "After"], [[n, before[n], after[n]] for n in before])

    def _figures(self, trials: Sequence[Trial]) -> dict[str, str]:
        rows = {"Wrong or unanswered": str(self.expected_misses(trials))}
        for name, group in sorted(_by_class(trials).items(), key=lambda p: (p[0] == OTHER, p[0])):
            missed = sum(map(is_missed, group))
            wrong = sum(bool(trial.decision.language) and is_missed(trial) for trial in group)
            if name == OTHER:
                rows["other: given a language"] = f"{wrong} of {len(group)}"
            else:
                rows[f"{name}: wrong"] = f"{wrong} of {len(group)}"
                rows[f"{name}: unanswered"] = f"{missed - wrong} of {len(group)}"
        return rows


def is_missed(trial: Trial) -> bool:
    """A call in another language needs no answer, and any other needs the right one."""
    return (trial.decision.language or OTHER) != trial.truth


def misses(trials: Sequence[Trial]) -> Rate:
    """The share of calls that are wrong or unanswered, each class weighing the same."""
    rate = mean_rate(rate_of(map(is_missed, group)) for group in _by_class(trials).values())
    assert rate is not None
    return rate


def _by_class(trials: Sequence[Trial]) -> dict[str, list[Trial]]:
    return figures.grouped(trials, lambda trial: trial.truth)


def _cost(trial: Trial) -> float:
    """A miss, plus the Brier score, which makes a sure mistake cost more than a doubt."""
    return is_missed(trial) + (1 - trial.truth_probability) ** 2


def _design_effect(trials: Sequence[Trial], groups: Sequence[Hashable]) -> float:
    """How many times the variance grows because one voice's calls fail together."""
    classes = {name: (len(each), misses(each).share) for name, each in _by_class(trials).items()}
    alone, together = 0.0, defaultdict[Hashable, float](float)
    for trial, group in zip(trials, groups, strict=True):
        count, share = classes[trial.truth]
        residual = (is_missed(trial) - share) / count
        alone += residual**2
        together[group] += residual
    measured = sum(total**2 for total in together.values()) / alone if alone else 1.0
    # Few groups show too little of how groups differ. This is the variance of Student's t.
    sizes = Counter(groups).values()
    effective = max(sum(sizes) ** 2 / sum(size**2 for size in sizes), 3)
    return max(measured, 1.0) * effective / (effective - 2)
