"""Measure `world` beside faster-whisper on the same clips, one thread each: error and CPU time.

Whisper's answers are cached, so only the first run is slow.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import functools
import statistics
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from edgelid import Engine
from edgelid.audio.files import read_audio
from edgelid.audio.samples import Samples
from edgelid.corpus.manifest import read_clips
from edgelid.languages import language_code
from edgelid.text.progress import with_progress
from tools import whisper_baseline
from tools.benchmarks.clip_cost import mean_cpu_ms
from tools.whisper_baseline import WHISPER_RATE_HZ

SETS = ("world", "world-radio")
PAIRED = ("ar", "fr", "nl", "pt", "ru", "tr", "zh")
_TIMED_EVERY = 12

Identify = Callable[[Samples], Mapping[str, float]]


@dataclass(frozen=True, eq=False)
class Case:
    set_name: str
    language: str
    accent: str
    samples: Samples


Answers = Mapping[Case, Mapping[str, float]]


def read_cases(corpus: Path, split: str) -> list[Case]:
    """Of the sets with English, only the clips that pair error counts."""
    cases = []
    for name in (*SETS, "foreign", "air"):
        manifest = corpus / f"{split}-{name}.tsv"
        header, *rows = (line.split("\t") for line in manifest.read_text("utf-8").splitlines())
        accents = [row[header.index("accent")] for row in rows]
        for clip, accent in zip(read_clips(manifest), accents, strict=True):
            if name in SETS or clip.language in PAIRED or accent in PAIRED:
                samples = read_audio(clip.path).resampled(WHISPER_RATE_HZ).samples
                cases.append(Case(name, clip.language, accent, samples))
    return cases


def errors(answers: Answers, set_name: str) -> list[Case]:
    """Among all 99 languages. `no_speech` is an error too."""
    return [
        case
        for case, shares in answers.items()
        if case.set_name == set_name
        and max(shares, key=shares.__getitem__, default=None) != case.language
    ]


def pair_errors(answers: Answers) -> dict[str, tuple[float, float]]:
    """By local language: its error against English, and that of English in its accent."""

    def error(cases: Sequence[Case], rival: str) -> float:
        return statistics.fmean(
            answers[case].get(case.language, 0) <= answers[case].get(rival, 0) for case in cases
        )

    by_language = {}
    for local in PAIRED:
        own = [case for case in answers if case.language == local and case.set_name != "world"]
        english = [case for case in answers if (case.language, case.accent) == ("en", local)]
        if own and english:
            by_language[local] = error(own, "en"), error(english, local)
    return by_language


def whisper_answer(size: str, samples: Samples) -> dict[str, float]:
    shares = whisper_baseline.cached_language(size, samples)
    return {_code(name): share for name, share in shares.items()}


_code = functools.cache(language_code)


def print_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    lines = [header, ["---"] * len(header), *rows]
    print("".join(f"| {' | '.join(line)} |\n" for line in lines), flush=True)


def print_errors(answers: Mapping[str, Answers], cases: Sequence[Case]) -> None:
    sizes, rows = Counter(case.set_name for case in cases), []
    for name, given in answers.items():
        wrong = {each: len(errors(given, each)) for each in SETS}
        pairs = pair_errors(given)
        rows.append([
            name,
            *(f"{wrong[each] / sizes[each]:.1%} ({wrong[each]} of {sizes[each]})" for each in SETS),
            f"{statistics.fmean(map(statistics.fmean, pairs.values())):.1%}",
            ", ".join(f"{code} {own:.0%} / {en:.0%}" for code, (own, en) in pairs.items()),
        ])  # fmt: skip
    print_table(["System", *SETS, "Pair error", "The local language / English"], rows)


def print_by_language(given: Answers) -> None:
    clips = Counter(case.language for case in given if case.set_name == SETS[0])
    wrong = [Counter(case.language for case in errors(given, name)) for name in SETS]
    rows = [[code, str(n), *(str(each[code]) for each in wrong)] for code, n in clips.most_common()]
    print_table(["Language", "Clips", *(f"Errors, {name}" for name in SETS)], rows)


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.option("--split", type=click.Choice(["dev", "test"]), default="dev", show_default=True)
@click.option("--model", default="world", show_default=True)
@click.option("--whisper", "sizes", multiple=True, default=["tiny", "base"], show_default=True)
def main(corpus: Path, split: str, model: str, sizes: tuple[str, ...]) -> None:
    whisper_baseline.keep_freed_memory()
    engine, cases = Engine.load(model), read_cases(corpus, split)
    ours: dict[str, Identify] = {
        model: lambda samples: engine.identify(samples, WHISPER_RATE_HZ).probabilities
    }
    systems = ours | {f"faster-whisper {s}": functools.partial(whisper_answer, s) for s in sizes}
    answers = {
        name: {case: identify(case.samples) for case in with_progress(cases, name, len(cases))}
        for name, identify in systems.items()
    }
    print_errors(answers, cases)
    print_by_language(answers[model])
    uncached = {
        f"faster-whisper {s}": functools.partial(whisper_baseline.detect_language, s) for s in sizes
    }
    by_set = ([case.samples for case in cases if case.set_name == name] for name in SETS)
    timed = [mean_cpu_ms(ours | uncached, clips[::_TIMED_EVERY]) for clips in by_set]
    print_table(
        ["CPU a clip", *SETS],
        [
            [name, *(f"{ms[name]:.1f} ms, {ms[name] / ms[model]:.1f}x" for ms in timed)]
            for name in systems
        ],
    )


if __name__ == "__main__":
    main()
