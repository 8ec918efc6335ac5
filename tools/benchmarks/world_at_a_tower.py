"""Measure `world` as a tower meets it: sounds that are not speech, and 16 live channels.

Run it under `taskset` to keep it to one core.
"""

from pathlib import Path

import click
import numpy as np

from edgelid import Engine, Status
from edgelid.audio.files import find_audio_files, read_audio
from edgelid.model.shipped import DEFAULT_MODEL
from edgelid.training.non_speech import non_speech
from edgelid.training.radio import RadioChannel
from tools.benchmarks.live import measure_rtp

RATE_HZ = 8000
_CLIPS = 150
_MUSIC_PIECES = 8


def compare_on_non_speech(model: str, noise: Path, music: Path | None) -> None:
    pieces = find_audio_files(music) if music else []
    noises, tunes = (
        [read_audio(file).resampled(RATE_HZ).samples for file in files]
        for files in (find_audio_files(noise), pieces[:: len(pieces) // _MUSIC_PIECES + 1])
    )
    radio, rng = RadioChannel(RATE_HZ, noises, (), tunes), np.random.default_rng(2027)
    durations_s = rng.uniform(1, 8, _CLIPS)
    sets = {
        "tones and noise": [non_speech(s, RATE_HZ, radio.noises, rng) for s in durations_s],
        "music": [radio.some_music(s, rng) for s in durations_s] if tunes else [],
    }
    engines = {name: Engine.load(name) for name in (model, DEFAULT_MODEL)}
    for kind, sounds in sets.items():
        heard = [radio.transmit(each, rng) if n % 2 else each for n, each in enumerate(sounds)]
        for name, engine in engines.items():
            statuses = [engine.identify(each, RATE_HZ).status for each in heard]
            counts = ", ".join(f"{statuses.count(status)} {status.value}" for status in Status)
            print(f"{name}, {kind}: {counts}", flush=True)


@click.command(help=__doc__)
@click.argument("corpus", type=click.Path(exists=True, path_type=Path))
@click.option("--music", type=click.Path(exists=True, path_type=Path), help="A folder of music.")
@click.option("--model", default="world", show_default=True)
@click.option("--seconds", default=30.0, show_default=True, help="The length of the live run.")
def main(corpus: Path, music: Path | None, model: str, seconds: float) -> None:
    compare_on_non_speech(model, corpus / "noise", music)
    measure_rtp(16, True, seconds, f"--model={model}", "--languages=es,en,other")


if __name__ == "__main__":
    main()
