"""Synthesise the demo's tower exchange and the tests' sentences. The results are committed."""

import random
from pathlib import Path

import click
import numpy as np
import soundfile

from edgelid.audio.samples import Audio
from edgelid.training.radio import RadioChannel
from tools.synthesis import kokoro
from tools.synthesis.accents import ENGLISH_ACCENTS

ROOT = Path(__file__).parents[2]
RADIO_RATE_HZ = 8000
CLEAN_RATE_HZ = 16_000
GAP_S = 0.9
TOWER = kokoro.Delivery({"ef_dora": 1.0}, 1.1, {"en": ENGLISH_ACCENTS["spanish"]}, 0.7)
SPANISH_PILOT = kokoro.Delivery({"em_alex": 1.0}, 1.1, {})
BRITISH_PILOT = kokoro.Delivery({"bm_george": 1.0}, 1.15, {})
EXCHANGE = [
    (SPANISH_PILOT, "es", "torre , buenos días , iberia tres dos uno , listos para salir"),
    (TOWER, "es", "iberia tres dos uno , pista tres seis izquierda , autorizado a despegar"),
    (BRITISH_PILOT, "en", "tower , speedbird four six two , established on final , gear down"),
    (TOWER, "en", "speedbird four six two , es:buenos es:días , wind calm , cleared to land"),
    (BRITISH_PILOT, "en", "cleared to land , speedbird four six two , thank you"),
    (TOWER, "es", "iberia tres dos uno , llame ahora a salidas , que tenga buen vuelo"),
]
TEST_SENTENCES = {
    "es": (SPANISH_PILOT, "la niebla se levantará antes del mediodía y podremos salir sin demora"),
    "en": (BRITISH_PILOT, "the fog should lift before noon and then we can leave without delay"),
}


@click.command(help=__doc__)
@click.argument("voices_folder", type=click.Path(exists=True, path_type=Path))
def main(voices_folder: Path) -> None:
    synthesiser = kokoro.Kokoro(voices_folder)

    def speak(delivery: kokoro.Delivery, language: str, text: str, rate_hz: int) -> np.ndarray:
        samples = synthesiser.speak(text, language, delivery, random.Random(text))
        return Audio(samples, kokoro.RATE_HZ).resampled(rate_hz).samples

    radio, rng = RadioChannel(RADIO_RATE_HZ), np.random.default_rng(3)
    squelch_shut = np.zeros(int(GAP_S * RADIO_RATE_HZ), np.float32)
    parts = [squelch_shut]
    for line in EXCHANGE:
        parts += [radio.transmit(speak(*line, RADIO_RATE_HZ), rng), squelch_shut]
    soundfile.write(ROOT / "tools/demo.flac", np.concatenate(parts), RADIO_RATE_HZ)
    for language, (delivery, text) in TEST_SENTENCES.items():
        samples = speak(delivery, language, text, CLEAN_RATE_HZ)
        soundfile.write(ROOT / f"tests/data/{language}.flac", samples, CLEAN_RATE_HZ)


if __name__ == "__main__":
    main()
