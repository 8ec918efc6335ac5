"""Compare edgelid with faster-whisper on the same clips, one thread each.

Without CORPUS it measures only speed, on the demo's calls. Whisper's answers are cached.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import functools
import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

import click

from edgelid import Decision, Engine, Status
from edgelid.audio.files import read_audio
from edgelid.audio.samples import Samples
from edgelid.corpus.manifest import read_clips
from edgelid.decision import OTHER
from edgelid.evaluation import figures
from edgelid.evaluation.rate import Rate, rate_of
from edgelid.evaluation.trial import Trial
from edgelid.model.shipped import DEFAULT_MODEL
from edgelid.text.progress import with_progress
from tools import whisper_baseline
from tools.benchmarks.clip_cost import heard_live, mean_cpu_ms
from tools.whisper_baseline import WHISPER_RATE_HZ as RATE_HZ

LANGUAGES = ("es", "en")
TOWER_SETS, OTHER_SET = ("talk", "foreign", "air"), "world-radio"
SHORT_S, EARLY_S, USUAL_CALL_S = 2, 1.5, 4.5
TIMED_CLIPS = 40

Judged = list[tuple[str, Path, str, Samples]]
"""Each clip's set, path, truth and samples."""
Column = dict[str, str]


def read_sets(corpus: Path, prefix: str) -> Judged:
    return [
        (name, clip.path, clip.language if clip.language in LANGUAGES else OTHER, _read(clip.path))
        for name in (*TOWER_SETS, OTHER_SET)
        for clip in read_clips(corpus / f"{prefix}-{name}.tsv")
    ]


def whisper_decision(size: str, samples: Samples) -> Decision:
    """Whisper always answers, with the likeliest of its 99 languages."""
    shares = whisper_baseline.cached_language(size, samples)
    likeliest = max(shares, key=shares.__getitem__)
    named = {language: shares[language] for language in LANGUAGES}
    language = likeliest if likeliest in LANGUAGES else None
    status = Status.IDENTIFIED if language else Status.OTHER_LANGUAGE
    probabilities = named | {OTHER: 1 - sum(named.values())}
    return Decision(0, 0, True, status, language, max(probabilities.values()), probabilities)


def file_figures(
    label: str, identify: Callable[[Samples], Decision], clips: Judged, short_too: bool = True
) -> Column:
    whole = _trials(clips, (identify(c[3]) for c in with_progress(clips, label, len(clips))))
    known = [clip for clip in clips if short_too and clip[2] != OTHER]
    cut = (samples[: SHORT_S * RATE_HZ] for *_, samples in with_progress(known, label, len(known)))
    tower = [trial for trial in whole if trial.set_name in TOWER_SETS]
    errors = figures.error_by(tower, lambda trial: f"`-{trial.set_name}` {trial.truth}")
    others = figures.grouped(whole, lambda trial: trial.set_name)
    rates = {
        **{f"Error on {name}": errors[name] for name in sorted(errors, reverse=True)},
        "Tower error": figures.balanced_error(tower),
        f"Tower error at {SHORT_S} s": figures.balanced_error(_trials(known, map(identify, cut))),
        "Answered": figures.answered(tower),
        "Answers that are right": figures.answers_right(tower),
        "`-world-radio` given es or en": figures.given_a_language(others[OTHER_SET]),
        "Portuguese in `-air` given es or en": figures.given_a_language(others["air"]),
    }
    return _in_percent(rates) | {"Calibration error": f"{figures.calibration_error(tower):.3f}"}


def live_figures(engine: Engine, clips: Judged) -> Column:
    known = [clip for clip in clips if clip[2] != OTHER]
    heard = [heard_live(engine, RATE_HZ, samples) for *_, samples in known]
    firsts = [
        next((d.language for d in decisions if d.language and d.end_s <= EARLY_S + 0.01), None)
        for decisions in heard
    ]
    pairs = [(first, truth) for first, (_, _, truth, _) in zip(firsts, known, strict=True)]
    silent = Decision(0, 0, True, Status.NO_SPEECH)
    finals = (
        max((d for d in each if d.final), key=lambda d: d.end_s - d.start_s, default=silent)
        for each in heard
    )
    rates = {
        "Live: tower error": figures.balanced_error(_trials(known, finals)),
        f"Live: first answer right by {EARLY_S} s": rate_of(a == b for a, b in pairs),
        f"Live: first answer wrong by {EARLY_S} s": rate_of(a not in (b, None) for a, b in pairs),
    }
    return _in_percent(rates)


def speed_figures(
    sizes: Sequence[str], engines: Mapping[str, Engine], clips: Sequence[Samples]
) -> dict[str, Column]:
    systems: dict[str, Callable[[Samples], object]] = {
        _whisper(size): functools.partial(whisper_baseline.detect_language, size) for size in sizes
    }
    names = [*systems, *engines]
    for name, engine in engines.items():
        systems[name] = functools.partial(engine.identify, rate_hz=RATE_HZ)
        systems[f"{name} live"] = functools.partial(heard_live, engine, RATE_HZ)
    cpu_ms = mean_cpu_ms(systems, clips)
    columns = {
        name: {
            "CPU a clip": f"{cpu_ms[name]:.1f} ms",
            "Times less CPU": f"{cpu_ms[names[0]] / cpu_ms[name]:.1f}",
        }
        for name in names
    }
    for name in engines:
        columns[name]["Live: times that CPU"] = f"{cpu_ms[f'{name} live'] / cpu_ms[name]:.1f}"
    return columns


def demo_calls() -> list[Samples]:
    exchange, length = _read(Path(__file__).parents[1] / "demo.flac"), int(USUAL_CALL_S * RATE_HZ)
    finals = Engine.load().stream(RATE_HZ, provisional=False).feed(exchange)
    spans = [(int(final.start_s * RATE_HZ), int(final.end_s * RATE_HZ)) for final in finals]
    calls = [exchange[start:end][:length] for start, end in spans]
    return list(itertools.islice(itertools.cycle(calls), TIMED_CLIPS))


def _read(path: Path) -> Samples:
    return read_audio(path).resampled(RATE_HZ).samples


def _whisper(size: str) -> str:
    return f"faster-whisper {size}"


def _trials(clips: Judged, decisions: Iterable[Decision]) -> list[Trial]:
    return [
        Trial(name, path, truth, len(samples) / RATE_HZ, decision)
        for (name, path, truth, samples), decision in zip(clips, decisions, strict=True)
    ]


def _in_percent(rates: Mapping[str, Rate | None]) -> Column:
    return {name: f"{rate.share:.1%}" for name, rate in rates.items() if rate}


@click.command(help=__doc__)
@click.argument("corpus", required=False, type=click.Path(exists=True, path_type=Path))
@click.option("--sets", type=click.Choice(["dev", "test"]), default="dev", show_default=True)
@click.option("--model", "models", multiple=True, default=[DEFAULT_MODEL], show_default=True)
@click.option("--whisper", "sizes", multiple=True, default=["tiny"], help="tiny, base or none.")
def main(corpus: Path | None, sets: str, models: tuple[str, ...], sizes: tuple[str, ...]) -> None:
    whisper_baseline.keep_freed_memory()
    sizes = tuple(size for size in sizes if size != "none")
    engines = {f"`{model}`": Engine.load(model) for model in models}
    columns: dict[str, Column] = {name: {} for name in [*map(_whisper, sizes), *engines]}
    if corpus:
        clips = read_sets(corpus, sets)
        for size in sizes:
            decide = functools.partial(whisper_decision, size)
            columns[_whisper(size)] = file_figures(size, decide, clips, size == sizes[0])
        for name, engine in engines.items():
            identify = functools.partial(engine.identify, rate_hz=RATE_HZ)
            columns[name] = file_figures(name, identify, clips) | live_figures(engine, clips)
        tower = [samples for name, *_, samples in clips if name in TOWER_SETS]
    timed = tower[:: len(tower) // TIMED_CLIPS + 1] if corpus else demo_calls()
    for name, column in speed_figures(sizes, engines, timed).items():
        columns[name] |= column
    print(f"| | {' | '.join(columns)} |\n{'|---' * (1 + len(columns))}|")
    for row in list(columns.values())[-1]:
        print(f"| {row} | {' | '.join(column.get(row, '') for column in columns.values())} |")


if __name__ == "__main__":
    main()
