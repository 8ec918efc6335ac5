"""Synthesise tower speech for training: Spanish, English and accented English in the same voices.

Each clip depends only on its number, so a stopped run resumes and a longer one extends it.
"""

import csv
import functools
import random
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import click
import soundfile
import soxr
from rich.progress import track

from tools.synthesis import grammar, kokoro
from tools.synthesis.speakers import TRAINING_SPEAKERS, draw_delivery

RATE_HZ = 16_000

_load_kokoro = functools.cache(kokoro.Kokoro)


def make_clip(out: Path, voices_folder: Path, number: int) -> dict[str, str]:
    rng = random.Random(number)
    language = "en" if rng.random() < 0.56 else "es"
    is_phraseology = rng.random() < 0.66
    text = (grammar.transmission if is_phraseology else grammar.everyday_words)(language, rng)
    speaker = rng.randrange(TRAINING_SPEAKERS)
    path = Path("phraseology" if is_phraseology else "everyday", f"{number:05}.flac")
    if not (out / path).exists():
        delivery = draw_delivery(speaker, 1.45 if is_phraseology else 1.2, voices_folder, rng)
        samples = _load_kokoro(voices_folder).speak(text, language, delivery, rng)
        unfinished = (out / path).with_suffix(".part")
        unfinished.parent.mkdir(parents=True, exist_ok=True)
        samples = soxr.resample(samples, kokoro.RATE_HZ, RATE_HZ).clip(-1, 1)
        soundfile.write(unfinished, samples, RATE_HZ, format="FLAC")
        unfinished.rename(out / path)
    return {"path": str(path), "language": language, "speaker": f"kokoro-{speaker}", "text": text}


@click.command(help=__doc__)
@click.argument("voices_folder", type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--clips", default=1900, show_default=True)
@click.option("--jobs", type=int, help="Processes to use.  [default: one per core]")
def main(voices_folder: Path, out: Path, clips: int, jobs: int | None) -> None:
    with ProcessPoolExecutor(jobs) as pool:
        made = pool.map(functools.partial(make_clip, out, voices_folder), range(clips))
        rows = list(track(made, "Synthesising", total=clips))
    for kind in ("phraseology", "everyday"):
        with (out / f"{kind}.tsv").open("w", encoding="utf-8", newline="") as manifest:
            writer = csv.DictWriter(manifest, list(rows[0]), delimiter="\t")
            writer.writeheader()
            writer.writerows(row for row in rows if row["path"].startswith(kind))


if __name__ == "__main__":
    main()
