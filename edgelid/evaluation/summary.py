"""All the figures of an evaluation together."""

from collections.abc import Sequence
from dataclasses import dataclass

from edgelid.decision import OTHER
from edgelid.evaluation import figures
from edgelid.evaluation.rate import Rate
from edgelid.evaluation.trial import Trial
from edgelid.languages import NO_SPEECH


@dataclass(frozen=True)
class Summary:
    """A figure is None when no clip bears on it."""

    clips: int
    failed_clips: int
    model_labelled_clips: int
    sink_sorted_clips: int
    counted_as_other: dict[str, int]
    balanced_error: Rate | None
    balanced_error_without_model_labels: Rate | None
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
    trusted = [trial for trial in trials if not trial.is_labelled_by_model]
    return Summary(
        clips=len(trials),
        failed_clips=failed_clips,
        model_labelled_clips=len(trials) - len(trusted),
        sink_sorted_clips=sum(trial.is_sorted_by_sink for trial in trials),
        counted_as_other=figures.counted_as_other(trials),
        balanced_error=figures.balanced_error(trials),
        balanced_error_without_model_labels=figures.balanced_error(trusted),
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
