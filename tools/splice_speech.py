"""Splice tower speech for training out of real recordings, a few phones at a time.

Spanish voices say both languages with their own sounds, so only the words tell which it is.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import csv
import random
import re
from pathlib import Path

import click
import soundfile
from rich.progress import track

from edgelid import Engine, api
from edgelid.manifest import read_clips
from tools.synthesis import grammar
from tools.synthesis.accents import ENGLISH_ACCENTS, ITALIAN_ACCENT
from tools.synthesis.alignment import align
from tools.synthesis.pronunciation import to_ipa
from tools.synthesis.splicer import Splicer

RATE_HZ = 16_000
# By the language of the voice and that of the sentence.
_SHARES = {("es", "es"): 0.42, ("es", "en"): 0.42, ("en", "en"): 0.16}


def make_clip(splicers: dict[str, Splicer], out: Path, number: int) -> list[str]:
    rng = random.Random(f"splice {number}")
    [(native, language)] = rng.choices(list(_SHARES), list(_SHARES.values()))
    text = (grammar.transmission if rng.random() < 0.7 else grammar.everyday_words)(language, rng)
    splicer = splicers[native]
    if native == "es":
        accent = ENGLISH_ACCENTS["spanish"] if rng.random() < 0.75 else ITALIAN_ACCENT
        ipa = to_ipa(text, language, {"en": accent}, 1.0, rng)
        phones = re.findall("|".join(sorted(splicer.phones, key=len, reverse=True)), ipa)
    else:
        text = re.sub(r"\w+:", "", text)
        phones = [
            p for p in api.Lexicon().transcribe(api.words_of(text, "en")) if p in splicer.phones
        ]
    samples = splicer.speak(phones, rng.randrange(len(splicer.recordings)), rng)
    name = f"{number:05}.flac"
    soundfile.write(out / name, samples.clip(-1, 1), RATE_HZ)
    return [name, language, f"spliced-{number}", text]


@click.command(help=__doc__)
@click.argument("manifest", type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--clips", default=6000, show_default=True)
def main(manifest: Path, out: Path, clips: int) -> None:
    classic = Engine.load("es-en-classic").model
    transcribed = [clip for clip in read_clips(manifest) if clip.text]
    aligned = [(c.language, align(c, classic, RATE_HZ)) for c in track(transcribed, "Aligning")]
    splicers = {
        native: Splicer([found for language, found in aligned if found and language == native])
        for native in classic.spec.languages
    }
    out.mkdir(parents=True, exist_ok=True)
    rows = [make_clip(splicers, out, number) for number in track(range(clips), "Splicing")]
    with (out / "spliced.tsv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t").writerows([["path", "language", "speaker", "text"], *rows])


if __name__ == "__main__":
    main()
