"""Write three sets for `edgelid evaluate` that probe what the dev sets cannot."""

import random
from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
import soundfile

from edgelid.audio.files import find_audio_files
from edgelid.audio.samples import Audio, Samples
from edgelid.corpus.manifest import read_clips
from edgelid.text.progress import with_progress
from edgelid.training.non_speech import non_speech
from edgelid.training.radio import RadioChannel
from edgelid.training.stage_data import read_at_rate
from tools.synthesis import grammar, kokoro
from tools.synthesis.speakers import TRAINING_SPEAKERS, draw_delivery

RATE_HZ = 8000
MIXED_CLIPS = 120
NON_SPEECH_CLIPS = 400

Labelled = Iterator[tuple[str, Samples]]


def mixed(voices_folder: Path, radio: RadioChannel, rng: np.random.Generator) -> Labelled:
    """New sentences in new blends of voices, with the other language's greetings and names."""
    synthesiser = kokoro.Kokoro(voices_folder)
    for number in with_progress(range(MIXED_CLIPS), "Synthesising", MIXED_CLIPS):
        language, choices = ("es", "en")[number % 2], random.Random(f"mixed {number}")
        text = grammar.transmission(language, choices, rule="mixed")
        delivery = draw_delivery(TRAINING_SPEAKERS + number, 1.3, voices_folder, choices)
        spoken = Audio(synthesiser.speak(text, language, delivery, choices), kokoro.RATE_HZ)
        yield language, radio.transmit(spoken.resampled(RATE_HZ).samples, rng)


def as_real_radio(manifest: Path, radio: RadioChannel, rng: np.random.Generator) -> Labelled:
    """Unseen speakers with the sound of the real recordings, all of which are in English."""
    for clip in read_clips(manifest):
        yield clip.language, radio.imitate_recording(read_at_rate(clip.path, RATE_HZ), rng)


def noises(radio: RadioChannel, rng: np.random.Generator) -> Labelled:
    for number in range(NON_SPEECH_CLIPS):
        sound = non_speech(rng.uniform(1, 8), RATE_HZ, radio.noises, rng)
        yield "no_speech", radio.transmit(sound, rng) if number % 2 else sound


@click.command(help=__doc__)
@click.argument("speech", type=click.Path(exists=True, path_type=Path))
@click.argument("voices_folder", type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
def main(speech: Path, voices_folder: Path, out: Path) -> None:
    sounds = [
        [read_at_rate(file, RATE_HZ) for file in find_audio_files(speech / folder)]
        for folder in ("noise", "train/faa")
    ]
    radio, rng = RadioChannel(RATE_HZ, *sounds), np.random.default_rng(2027)
    sets = {
        "as-real-radio": as_real_radio(speech / "dev-radio.tsv", radio, rng),
        "non-speech": noises(radio, rng),
        "mixed": mixed(voices_folder, radio, rng),
    }
    for name, clips in sets.items():
        for number, (label, samples) in enumerate(clips):
            path = out / name / label / f"{number:03}.flac"
            path.parent.mkdir(parents=True, exist_ok=True)
            soundfile.write(path, 0.9 * samples / (np.abs(samples).max() + 1e-9), RATE_HZ)


if __name__ == "__main__":
    main()
