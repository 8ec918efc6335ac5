"""Run faster-whisper beside edgelid on the same clips, one thread each: error and CPU time."""

import os

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import functools
import statistics
import time
from collections.abc import Callable
from pathlib import Path

import click

from edgelid import Decision, Engine, Status
from edgelid.audio.files import read_audio
from edgelid.audio.samples import Samples
from edgelid.corpus.manifest import Clip, read_clips
from edgelid.evaluation import figures
from edgelid.evaluation.trial import Trial
from edgelid.model.shipped import DEFAULT_MODEL
from edgelid.text.progress import with_progress
from tools.whisper_baseline import WHISPER_RATE_HZ, load_whisper

SETS = ("dev-radio", "dev-accent", "dev-atc")
TIMED_SETS = ("dev-radio", "dev-atc")

Identify = Callable[[Samples], Decision]


def whisper_decision(size: str, samples: Samples) -> Decision:
    _, _, probabilities = load_whisper(size).detect_language(samples)
    two = {language: p for language, p in probabilities if language in ("es", "en")}
    return Decision(0, 0, True, Status.UNCERTAIN, probabilities=two)


def measure(
    name: str, identify: Identify, clips: list[tuple[str, Clip, Samples]]
) -> tuple[list[Trial], float]:
    """The trials, and the mean CPU milliseconds from samples to decision."""
    identify(clips[0][2])  # loading is not what is compared
    trials, cpu_ms = [], []
    for set_name, clip, samples in with_progress(clips, name, len(clips)):
        started_s = time.process_time()
        decision = identify(samples)
        if set_name in TIMED_SETS:
            cpu_ms.append(1000 * (time.process_time() - started_s))
        duration_s = len(samples) / WHISPER_RATE_HZ
        trials.append(Trial(set_name, clip.path, clip.language, duration_s, decision))
    return trials, statistics.fmean(cpu_ms)


def print_stage_shares(model: str, clips: list[tuple[str, Clip, Samples]]) -> None:
    engine = Engine.load(model)
    spent_s = dict.fromkeys(engine.model.stages, 0.0)

    def timed(name: str, run: Callable[..., object], *inputs: object) -> object:
        started_s = time.process_time()
        output = run(*inputs)
        spent_s[name] += time.process_time() - started_s
        return output

    for name, stage in engine.model.stages.items():
        vars(stage)["run"] = functools.partial(timed, name, stage.run)
    started_s = time.process_time()
    for _, _, samples in clips:
        engine.identify(samples, WHISPER_RATE_HZ)
    total_s = time.process_time() - started_s
    spent_s["resampling, segmenter and engine"] = total_s - sum(spent_s.values())
    print(f"\n{model}:", ", ".join(f"{name} {s / total_s:.0%}" for name, s in spent_s.items()))


@click.command(help=__doc__)
@click.argument("speech", type=click.Path(exists=True, path_type=Path))
@click.option("--model", "models", multiple=True, default=[DEFAULT_MODEL], show_default=True)
@click.option("--whisper", "sizes", multiple=True, default=["tiny"], show_default=True)
@click.option("--max-seconds", default=30.0, help="Cut each clip to this length.")
@click.option("--every", default=1, help="Take only every Nth clip.")
def main(
    speech: Path, models: tuple[str, ...], sizes: tuple[str, ...], max_seconds: float, every: int
) -> None:
    length = int(max_seconds * WHISPER_RATE_HZ)
    clips = [
        (name, clip, read_audio(clip.path).resampled(WHISPER_RATE_HZ).samples[:length])
        for name in SETS
        for clip in read_clips(speech / f"{name}.tsv")[::every]
    ]
    systems: dict[str, Identify] = {
        **{f"faster-whisper {s}": functools.partial(whisper_decision, s) for s in sizes},
        **{
            f"edgelid {m}": functools.partial(Engine.load(m).identify, rate_hz=WHISPER_RATE_HZ)
            for m in models
        },
    }
    columns = list(dict.fromkeys((name, clip.language) for name, clip, _ in clips))
    header = ["System", *map(" ".join, columns), "Tower error", "CPU a clip", "Times less CPU"]
    print(f"| {' | '.join(header)} |\n{'|---' * len(header)}|")
    baseline_ms = 0.0
    for name, identify in systems.items():
        trials, cpu_ms = measure(name, identify, clips)
        baseline_ms = baseline_ms or cpu_ms
        errors = figures.error_by(trials, lambda trial: (trial.set_name, trial.truth))
        rates = [*(errors[column] for column in columns), figures.balanced_error(trials)]
        cells = [name, *(f"{rate.share:.1%}" for rate in rates if rate is not None)]
        print(f"| {' | '.join(cells)} | {cpu_ms:.1f} ms | {baseline_ms / cpu_ms:.1f} |", flush=True)
    for model in models:
        print_stage_shares(model, clips)


if __name__ == "__main__":
    main()
