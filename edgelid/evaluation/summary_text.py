"""An evaluation's figures for people: tables, and notes on the labels."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping

from edgelid.decision import OTHER, Status
from edgelid.evaluation.rate import Rate, mean_rate
from edgelid.evaluation.summary import Summary
from edgelid.evaluation.table import Table
from edgelid.languages import NO_SPEECH

_MAX_LANGUAGES_APART = 8
"""With more, a row or a column for each would not fit a screen."""
_MAX_ANSWERS_LISTED = 4


def tables(summary: Summary) -> list[Table]:
    by_set: dict[str, Rate | None] = {}
    for name, rates in summary.error_by_set.items():
        if len(rates) > _MAX_LANGUAGES_APART:
            by_set[f"{name}, {len(rates)} languages"] = mean_rate(rates.values())
        else:
            by_set |= {f"{name} {language}": rate for language, rate in rates.items()}
    candidates = [
        _headline_table(summary),
        _rate_table("Error by language", summary.error_by_language),
        _rate_table("Error by set", by_set),
        _rate_table("Error by duration", summary.error_by_duration),
        _confusion_table(summary.confusion),
    ]
    return [table for table in candidates if table.rows]


def notes(summary: Summary) -> list[str]:
    """What a reader of the figures must know of the labels."""
    said = []
    if summary.counted_as_other:
        said.append(f"Counted as other: {_listed(summary.counted_as_other.items())}.")
    if summary.model_labelled_clips:
        said.append(
            f"{summary.model_labelled_clips} of {summary.clips} labels are a model's guesses, "
            "on which the figures show agreement, not accuracy. Check them with `edgelid review`."
        )
    if summary.sink_sorted_clips:
        said.append(
            f"{summary.sink_sorted_clips} of {summary.clips} clips were sorted by the `clips` "
            "sink, so their labels are a model's guesses unless a person has checked them."
        )
    return said


def _headline_table(summary: Summary) -> Table:
    trusted = summary.balanced_error_without_model_labels if summary.model_labelled_clips else None
    rates = {
        "Balanced error": summary.balanced_error,
        "The same, without a model's labels": trusted,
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
    truths = [truth for truth in (*languages, OTHER, NO_SPEECH) if truth in confusion]
    if len(languages) > _MAX_LANGUAGES_APART:
        rows = [[truth, _commonest(confusion[truth])] for truth in truths]
        return Table(["Truth", "Commonest answers"], rows, is_numeric=False)
    answers = [*languages, *statuses]
    rows = [[truth, *(str(confusion[truth].get(a, 0)) for a in answers)] for truth in truths]
    return Table(["Truth \\ answer", *answers], rows)


def _commonest(counts: Mapping[str, int]) -> str:
    listed = Counter(counts).most_common(_MAX_ANSWERS_LISTED)
    rest = sum(counts.values()) - sum(count for _, count in listed)
    return _listed([*listed, ("the rest", rest)] if rest else listed)


def _listed(counts: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{name} ({count})" for name, count in counts)
