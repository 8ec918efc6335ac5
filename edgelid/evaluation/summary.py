"""All the figures of an evaluation together, for JSON or as tables."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from edgelid.decision import OTHER, Status
from edgelid.evaluation import figures
from edgelid.evaluation.rate import Rate
from edgelid.evaluation.table import Table
from edgelid.evaluation.trial import Trial
from edgelid.languages import NO_SPEECH


@dataclass(frozen=True)
class Summary:
    """A figure is None when no clip bears on it."""

    clips: int
    failed_clips: int
    balanced_error: Rate | None
    answered: Rate | None
    answers_right: Rate | None
    other_given_a_language: Rate | None
    no_speech_given_a_language: Rate | None
    calibration_error: float | None
    error_by_language: dict[str, Rate]
    error_by_set: dict[str, dict[str, Rate]]
    error_by_duration: dict[str, Rate]
    confusion: dict[str, dict[str, int]]


def summarise(trials: Sequence[Trial], failed_clips: int = 0) -> Summary:
    sets = figures.grouped(trials, lambda trial: trial.set_name)
    return Summary(
        clips=len(trials),
        failed_clips=failed_clips,
        balanced_error=figures.balanced_error(trials),
        answered=figures.answered(trials),
        answers_right=figures.answers_right(trials),
        other_given_a_language=figures.given_a_language(trials, OTHER),
        no_speech_given_a_language=figures.given_a_language(trials, NO_SPEECH),
        calibration_error=figures.calibration_error(trials),
        error_by_language=figures.error_by_language(trials),
        error_by_set={name: figures.error_by_language(group) for name, group in sets.items()},
        error_by_duration=figures.error_by_duration(trials),
        confusion=figures.confusion(trials),
    )


def tables(summary: Summary) -> list[Table]:
    by_set = {
        f"{name} {language}": rate
        for name, rates in summary.error_by_set.items()
        for language, rate in rates.items()
    }
    candidates = [
        _headline_table(summary),
        _rate_table("Error by language", summary.error_by_language),
        _rate_table("Error by set", by_set),
        _rate_table("Error by duration", summary.error_by_duration),
        _confusion_table(summary.confusion),
    ]
    return [table for table in candidates if table.rows]


def _headline_table(summary: Summary) -> Table:
    rates = {
        "Balanced error": summary.balanced_error,
        "Clips answered": summary.answered,
        "Answers right": summary.answers_right,
        "Other languages given a language": summary.other_given_a_language,
        "Non-speech given a language": summary.no_speech_given_a_language,
    }
    table = _rate_table("Overall", rates)
    if summary.calibration_error is not None:
        table.rows.append(
            ["Expected calibration error", f"{summary.calibration_error:.3f}", "", ""]
        )
    if summary.failed_clips:
        table.rows.append(["Unreadable clips, left out", "", "", str(summary.failed_clips)])
    return table


def _rate_table(title: str, rates: Mapping[str, Rate | None]) -> Table:
    rows = [
        [name, f"{r.share:.1%}", f"{r.low:.1%} to {r.high:.1%}", _clips(r)]
        for name, r in rates.items()
        if r
    ]
    return Table([title, "Share", "95% interval", "Clips"], rows)


def _clips(rate: Rate) -> str:
    # A mean of unequal sets is not its count over its clips, and the pair would look like a slip.
    is_plain_share = math.isclose(rate.share * rate.clips, rate.count)
    return f"{rate.count} of {rate.clips}" if is_plain_share else str(rate.clips)


def _confusion_table(confusion: Mapping[str, Mapping[str, int]]) -> Table:
    statuses = [status.value for status in Status if status is not Status.IDENTIFIED]
    named = {*confusion, *(answer for counts in confusion.values() for answer in counts)}
    languages = sorted(named - {OTHER, *statuses})
    answers = [*languages, *statuses]
    rows = [
        [truth, *(str(confusion[truth].get(answer, 0)) for answer in answers)]
        for truth in (*languages, OTHER, NO_SPEECH)
        if truth in confusion
    ]
    return Table(["Truth \\ answer", *answers], rows)
