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
from tools.synthesis.accents import ENGLISH_ACCENTS, SPANISH_ACCENTS

RATE_HZ = 16_000
SPEAKERS = 200
IBERIAN_VOICES = ["ef_dora", "em_alex", "em_santa", "em_alex", "im_nicola", "pm_alex"]
ENGLISH_ACCENT_WEIGHTS = dict.fromkeys(ENGLISH_ACCENTS, 1) | {"spanish": 9, "native": 2}

_load_kokoro = functools.cache(kokoro.Kokoro)


def blend_voices(speaker: int, voices_folder: Path) -> dict[str, float]:
    rng = random.Random(f"speaker {speaker}")
    voices = sorted(file.stem for file in voices_folder.glob("*.bin"))
    men = [voice for voice in voices if voice[1] == "m"]
    lead = rng.choice(IBERIAN_VOICES if rng.random() < 0.6 else voices)
    partner = rng.choice([voice for voice in rng.choice([voices, men]) if voice != lead])
    lead_weight = rng.uniform(0.45, 0.9)
    return {lead: lead_weight, partner: 1 - lead_weight}


def make_clip(out: Path, voices_folder: Path, number: int) -> dict[str, str]:
    rng = random.Random(number)
    language = "en" if rng.random() < 0.56 else "es"
    is_phraseology = rng.random() < 0.66
    text = (grammar.transmission if is_phraseology else grammar.everyday_words)(language, rng)
    speaker = rng.randrange(SPEAKERS)
    path = Path("phraseology" if is_phraseology else "everyday", f"{number:05}.flac")
    if not (out / path).exists():
        [english_accent] = rng.choices(*zip(*ENGLISH_ACCENT_WEIGHTS.items(), strict=True))
        delivery = kokoro.Delivery(
            blend_voices(speaker, voices_folder),
            speed=rng.uniform(1.0, 1.45 if is_phraseology else 1.2),
            accents={
                "en": ENGLISH_ACCENTS[english_accent],
                "es": rng.choice(list(SPANISH_ACCENTS.values())),
            },
            accent_strength=min(1.0, rng.uniform(0.6, 1.2)),
        )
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
@click.option("--clips", default=1800, show_default=True)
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
