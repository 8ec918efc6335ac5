"""Splice speech for training out of real recordings, a few phones at a time.

Each voice says several languages with its own sounds, so only the words tell which it is.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import csv
import random
import re
from collections import defaultdict
from pathlib import Path

import click
import soundfile
from rich.progress import track

from edgelid import Engine, api
from edgelid.corpus.manifest import read_clips
from tools.synthesis import grammar
from tools.synthesis.accents import ENGLISH_ACCENTS, ITALIAN_ACCENT
from tools.synthesis.alignment import align
from tools.synthesis.pronunciation import to_ipa
from tools.synthesis.splicer import Splicer

RATE_HZ = 16_000
# Those that espeak-ng reads well, and whose sounds are near enough to Spanish ones.
FOREIGN_LANGUAGES = {
    "as", "ca", "cs", "de", "eo", "et", "fa", "fi", "fr", "hi", "hu",
    "ia", "it", "ka", "lv", "mt", "or", "pa", "pt", "ru", "sl", "ta",
}  # fmt: skip
# By the language of the voice and that of the sentence.
_SHARES = {
    ("es", "es"): 30,
    ("es", "en"): 28,
    ("es", api.OTHER): 4,
    ("en", "en"): 7,
    (api.OTHER, "es"): 4,
    (api.OTHER, "en"): 15,
    (api.OTHER, api.OTHER): 12,
}


def make_clip(splicers: dict[str, Splicer], out: Path, number: int) -> list[str]:
    rng = random.Random(f"splice {number}")
    [(native, language)] = rng.choices(list(_SHARES), list(_SHARES.values()))
    splicer = splicers[native]
    if language == api.OTHER:
        model = rng.choice(splicers[api.OTHER].recordings)
        language, text, phones = model.language, "", list(model.phones)
    else:
        model = None
        text, phones = _sentence(language, native, splicer.phones, rng)
    samples = splicer.speak([p for p in phones if p in splicer.phones], rng, without=model)
    name = f"{number:05}.flac"
    soundfile.write(out / name, samples.clip(-1, 1), RATE_HZ)
    return [name, language, f"spliced-{number}", text]


def _sentence(
    language: str, native: str, sounds: list[str], rng: random.Random
) -> tuple[str, list[str]]:
    """A sentence, and its phones as a native of another language may say it."""
    text = (grammar.transmission if rng.random() < 0.7 else grammar.everyday_words)(language, rng)
    if native == "en":
        text = re.sub(r"\w+:", "", text)
        return text, api.Lexicon().transcribe(api.words_of(text, "en"))
    accent = ENGLISH_ACCENTS["spanish"] if rng.random() < 0.75 else ITALIAN_ACCENT
    ipa = to_ipa(text, language, {"en": accent}, 1.0, rng)
    return text, re.findall("|".join(sorted(sounds, key=len, reverse=True)), ipa)


@click.command(help=__doc__)
@click.argument("manifests", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--clips", default=5000, show_default=True)
def main(manifests: tuple[Path, ...], out: Path, clips: int) -> None:
    if (out / "spliced.tsv").exists():
        return
    classic = Engine.load("es-en-classic").model
    by_native = defaultdict(list)
    for clip in track([clip for path in manifests for clip in read_clips(path)], "Aligning"):
        native = api.OTHER if clip.language in FOREIGN_LANGUAGES else clip.language
        if clip.text and (native, "en") in _SHARES and (aligned := align(clip, classic, RATE_HZ)):
            by_native[native].append(aligned)
    splicers = {native: Splicer(recordings) for native, recordings in by_native.items()}
    out.mkdir(parents=True, exist_ok=True)
    rows = [make_clip(splicers, out, number) for number in track(range(clips), "Splicing")]
    with (out / "spliced.tsv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter="\t").writerows([["path", "language", "speaker", "text"], *rows])


if __name__ == "__main__":
    main()
