"""Measures whether each call keeps its own language, on recordings joined from labelled clips.

SPEECH is the corpus folder. MIXED is the folder of that name from `tools.data.hard_cases`.
"""

import itertools
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

import click
import numpy as np

from edgelid import Decision, Engine
from edgelid.audio.samples import Samples
from edgelid.corpus.manifest import Clip, read_clips
from edgelid.plugin.pieces import joined as joined_pieces
from edgelid.training.radio import RadioChannel
from tools.simulation.joined import RATE_HZ, Call, Scene, joined

DEV_SETS = ("dev-talk", "dev-radio", "dev-foreign", "dev-air")
SCENES = (
    Scene("Silence, 0.6 s", (0.6, 0.6)),
    Scene("Hiss at -24 dBFS, 0.6 s", (0.6, 0.6), gap_hiss_dbfs=-24),
    Scene("Hiss at -36 dBFS, 0.4 to 1 s, levels 20 dB apart", (0.4, 1), (-35, -15), -36),
    Scene("A floor at -40 dBFS, 0.8 s", (0.8, 0.8), floor_dbfs=-40),
    Scene("The same, 0.4 to 1 s, under one carrier", (0.4, 1), floor_dbfs=-40, carrier=True),
    Scene("A floor, 0.8 s, all 90 dB fainter", (0.8, 0.8), (-116, -110), floor_dbfs=-130),
    Scene("A whistle 3 dB over each call, 1 s", (1, 1), whistle_db=3),
    Scene(
        "A drifting one 10 dB over", (1, 1), (-32, -26), whistle_db=10, whistle_drift_hz_per_s=30
    ),
)
MICROPHONE = Scene("Pauses of 0.3 s", (0.3, 0.3), floor_dbfs=-42)
BREATHLESS = Scene("No pause", (0, 0))
CALLS_IN_A_RECORDING = 20

Pools = dict[str, list[Call]]


def call_of(clip: Clip) -> Call:
    audio = joined_pieces("audio", list(clip.blocks()))
    return Call(audio.resampled(RATE_HZ).samples, clip.language)


def dev_pools(speech: Path) -> Pools:
    clips = [clip for name in DEV_SETS for clip in read_clips(speech / f"{name}.tsv")]
    return {name: [call_of(c) for c in clips if c.language == name] for name in ("es", "en")}


def training_pools(speech: Path, rng: np.random.Generator) -> Pools:
    """Through a simulated radio, and evenly from each source."""
    radio, by_source = RadioChannel(RATE_HZ), defaultdict(list)
    for clip in read_clips(speech / "train.tsv"):
        by_source[clip.language, clip.path.parent].append(clip)
    pools: Pools = {"es": [], "en": []}
    for (language, folder), clips in by_source.items():
        for index in rng.permutation(len(clips))[:50] if folder.name != "faa" else ():
            samples = call_of(clips[index]).samples[: round(rng.uniform(3, 8) * RATE_HZ)]
            if len(samples) > 2 * RATE_HZ:
                pools[language].append(Call(radio.transmit(samples, rng), language))
    return pools


def decisions_on(engine: Engine, samples: Samples, carrier: bool | None) -> list[Decision]:
    stream = engine.stream(RATE_HZ, provisional=False)
    return stream.feed(samples, carrier) + stream.close()


def seconds_within(finals: Sequence[Decision], start_s: float, end_s: float) -> Counter[str]:
    """In hundredths, by the language that was given."""
    seconds = Counter[str]()
    for final in finals:
        overlap = round(100 * (min(final.end_s, end_s) - max(final.start_s, start_s)))
        seconds[final.language or ""] += max(overlap, 0)
    return +seconds


def alternating(engine: Engine, calls: Sequence[Call], rng: np.random.Generator) -> Iterator[str]:
    """A call has the language that most of it was given."""
    right_alone = [engine.identify(c.samples, RATE_HZ).language == c.language for c in calls]
    for scene in SCENES:
        outcomes = Counter[str]()
        for first in range(0, len(calls), CALLS_IN_A_RECORDING):
            some = calls[first : first + CALLS_IN_A_RECORDING]
            samples, spans_s = joined(some, scene, rng)
            finals = decisions_on(engine, samples, scene.carrier)
            for call, span_s, counts in zip(some, spans_s, right_alone[first:], strict=False):
                [(given, _)] = seconds_within(finals, *span_s).most_common(1) or [("", 0)]
                outcomes["right" if given == call.language else given and "wrong"] += counts
        right, wrong = (outcomes[name] / outcomes.total() for name in ("right", "wrong"))
        yield f"| {scene.name} | {outcomes.total()} | {right:.1%} | {wrong:.1%} |"


def continuous(engine: Engine, pools: Pools, turns: int, rng: np.random.Generator) -> Iterator[str]:
    """Turns of two to five clips, fed as they would come, so as to time each change."""
    by_turn = [
        [pools[language][i] for i in rng.integers(len(pools[language]), size=rng.integers(2, 6))]
        for language in itertools.islice(itertools.cycle(pools), turns)
    ]
    calls = [call for turn in by_turn for call in turn]
    for scene in (MICROPHONE, BREATHLESS):
        samples, spans_s = joined(calls, scene, rng)
        stream, step, given = engine.stream(RATE_HZ, provisional=False), RATE_HZ // 10, []
        for end in range(step, len(samples) + step, step):
            given += [(final, end / RATE_HZ) for final in stream.feed(samples[end - step : end])]
        finals = [final for final, _ in given] + stream.close()
        right = sum(
            seconds_within(finals, *s)[c.language] for c, s in zip(calls, spans_s, strict=True)
        )
        right_share = right / 100 / sum(end_s - start_s for start_s, end_s in spans_s)
        changes_s = [spans_s[i][0] for i in np.cumsum([len(turn) for turn in by_turn[:-1]])]
        nearest = [min((abs(f.end_s - s), at_s - s) for f, at_s in given) for s in changes_s]
        errors_s, delays_s = np.array([each for each in nearest if each[0] <= 3]).T
        yield (
            f"| {scene.name} | {right_share:.1%} | {len(errors_s)} of {len(changes_s)} "
            f"| {np.median(errors_s):.1f} s "
            f"| {np.median(delays_s):.1f} s, {np.quantile(delays_s, 0.9):.1f} s |"
        )


def torn(engine: Engine, name: str, calls: Sequence[Call]) -> str:
    """Under a carrier, only a change of language can end a transmission."""
    counts = Counter[bool | None]()
    for call, carrier in itertools.product(calls, (None, True)):
        finals = decisions_on(engine, call.samples, carrier)
        counts[carrier] += len({final.language for final in finals} - {None}) > 1
        counts[False] += bool(carrier) and len(finals) > 1
    shares = " | ".join(f"{counts[c]} ({counts[c] / len(calls):.1%})" for c in (None, True, False))
    return f"| {name} | {len(calls)} | {shares} |"


@click.command(help=__doc__)
@click.argument("speech", type=click.Path(exists=True, path_type=Path))
@click.argument("mixed", type=click.Path(exists=True, path_type=Path), required=False)
@click.option("--model", default="es-en", show_default=True)
@click.option("--calls", "count", default=300, show_default=True, help="In each kind of gap.")
@click.option("--training", is_flag=True, help="Join the training set's clips, to fit thresholds.")
def main(speech: Path, mixed: Path | None, model: str, count: int, training: bool) -> None:
    engine, rng = Engine.load(model), np.random.default_rng(0)
    pools = training_pools(speech, rng) if training else dev_pools(speech)
    shuffled = [[pool[i] for i in rng.permutation(len(pool))] for pool in pools.values()]
    calls = [call for pair in zip(*shuffled, strict=False) for call in pair][:count]
    print("| Between the calls | Right alone | Right here | Given the other language |")
    print("|---|---|---|---|", *alternating(engine, calls, rng), sep="\n")
    print("\n| Continuous speech | Time labelled rightly | Changes found within 3 s ", end="")
    print("| Median error | Delay of the final: median, 90% |")
    print("|---|---|---|---|---|", *continuous(engine, pools, count // 2, rng), sep="\n")
    print("\n| Clips | Count | Torn, by ear | Torn, under a carrier | Split at all, under one |")
    print("|---|---|---|---|---|")
    print(torn(engine, "One language", [call for pool in pools.values() for call in pool]))
    if mixed:
        print(torn(engine, "Mixed greetings", [call_of(clip) for clip in read_clips(mixed)]))


if __name__ == "__main__":
    main()
