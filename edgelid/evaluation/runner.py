"""Runs an engine over sets of labelled clips."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path

from edgelid.corpus.manifest import Clip, read_clips
from edgelid.decision import OTHER
from edgelid.engine.engine import Engine
from edgelid.errors import EdgelidError
from edgelid.evaluation.clip_meter import ClipMeter, first_seconds
from edgelid.evaluation.trial import Trial
from edgelid.languages import NO_SPEECH, known_as
from edgelid.parallel import map_on_all_cores
from edgelid.text.progress import with_progress


def read_sets(paths: Sequence[Path], languages: Collection[str] = ()) -> dict[str, list[Clip]]:
    """Each manifest's or folder's clips, under its short name unless two share one."""
    distinct = {path.resolve(): path for path in paths}
    names = [path.name if path.is_dir() else path.stem for path in distinct]
    return {
        name if names.count(name) == 1 else str(path): read_clips(path, languages)
        for name, path in zip(names, distinct.values(), strict=True)
    }


def truth_of(clip: Clip, languages: Collection[str]) -> str:
    language = known_as(clip.language, languages)
    return language if language in (*languages, NO_SPEECH) else OTHER


def run_trials(
    engine: Engine,
    sets: Mapping[str, Sequence[Clip]],
    languages: Collection[str] | None = None,
    max_s: float | None = None,
) -> Iterator[Trial | EdgelidError]:
    """A trial for each clip, or the reason that it could not be read.

    `languages` are those that the engine may answer, if it was limited to some.
    """

    def run(job: tuple[str, Clip]) -> Trial | EdgelidError:
        set_name, clip = job
        meter = ClipMeter()
        try:
            blocks = first_seconds(clip.blocks(), max_s)
            decision = engine.identify_blocks(meter.measuring(blocks))
        except EdgelidError as error:
            return error
        truth = truth_of(clip, languages or engine.languages)
        return Trial(set_name, clip.path, truth, meter.duration_s, decision, meter.snr_db(), clip)

    jobs = [(name, clip) for name, clips in sets.items() for clip in clips]
    return with_progress(map_on_all_cores(run, jobs), "Evaluating", len(jobs))
