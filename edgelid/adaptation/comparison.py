"""The original model against the adapted one, on clips that neither learnt from."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from edgelid.decision import OTHER
from edgelid.evaluation import figures
from edgelid.evaluation.rate import Rate
from edgelid.evaluation.table import Table
from edgelid.evaluation.trial import Trial

_MIN_PROBABILITY = 1e-3  # so that one mislabelled clip cannot settle the comparison
_LOG_LOSS_TOLERANCE = 0.02
_SWAPPED_ERROR = 0.9


@dataclass(frozen=True)
class Comparison:
    before: Sequence[Trial]
    after: Sequence[Trial]

    def has_swapped_labels(self) -> bool:
        """Adapting would learn such labels well, and then answer wrongly with confidence."""
        known = [trial for trial in self.before if trial.truth in trial.decision.probabilities]
        errors = figures.error_by_language(known).values()
        return sum(error.share > _SWAPPED_ERROR for error in errors) >= 2

    def harm(self) -> str | None:
        """How the adapted model is worse, if it is."""
        before, after = (figures.balanced_error(t) for t in (self.before, self.after))
        if before and after and after.share > before.share + 1e-9:
            return f"raises the error from {before.share:.1%} to {after.share:.1%}"
        loss_before, loss_after = log_loss(self.before), log_loss(self.after)
        if loss_after > loss_before + _LOG_LOSS_TOLERANCE:
            return f"raises the log loss from {loss_before:.3f} to {loss_after:.3f}"
        return None

    def table(self) -> Table:
        before, after = _figures(self.before), _figures(self.after)
        rows = [[name, str(before[name]), str(after[name])] for name in before if before[name]]
        return Table([f"Cross-validated on {len(self.after)} clips", "Before", "After"], rows)


def log_loss(trials: Sequence[Trial]) -> float:
    """Minus the log of the truth's probability, each class weighing the same."""
    return fmean(
        fmean(-math.log(max(trial.truth_probability, _MIN_PROBABILITY)) for trial in group)
        for group in figures.grouped(trials, lambda trial: trial.truth).values()
    )


def _figures(trials: Sequence[Trial]) -> dict[str, Rate | str | None]:
    by_language = sorted(figures.error_by_language(trials).items())
    return {
        "Balanced error": figures.balanced_error(trials),
        **{f"Error in {language}": rate for language, rate in by_language},
        "Clips answered": figures.answered(trials),
        "Other languages given a language": figures.given_a_language(trials, OTHER),
        "Log loss": f"{log_loss(trials):.3f}",
    }
