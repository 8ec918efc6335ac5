"""Invents speakers, by blending Kokoro's voices, and the accent and pace of each sentence."""

import random
from pathlib import Path

from tools.synthesis.accents import ENGLISH_ACCENTS, SPANISH_ACCENTS
from tools.synthesis.kokoro import Delivery

TRAINING_SPEAKERS = 200
_IBERIAN_VOICES = ["ef_dora", "em_alex", "em_santa", "em_alex", "im_nicola", "pm_alex"]
_ENGLISH_ACCENT_WEIGHTS = dict.fromkeys(ENGLISH_ACCENTS, 1) | {"spanish": 9, "native": 2}


def draw_delivery(
    speaker: int, max_speed: float, voices_folder: Path, rng: random.Random
) -> Delivery:
    [english_accent] = rng.choices(*zip(*_ENGLISH_ACCENT_WEIGHTS.items(), strict=True))
    return Delivery(
        _blend_voices(speaker, voices_folder),
        speed=rng.uniform(1.0, max_speed),
        accents={
            "en": ENGLISH_ACCENTS[english_accent],
            "es": rng.choice(list(SPANISH_ACCENTS.values())),
        },
        accent_strength=min(1.0, rng.uniform(0.6, 1.2)),
    )


def _blend_voices(speaker: int, voices_folder: Path) -> dict[str, float]:
    rng = random.Random(f"speaker {speaker}")
    voices = sorted(file.stem for file in voices_folder.glob("*.bin"))
    men = [voice for voice in voices if voice[1] == "m"]
    lead = rng.choice(_IBERIAN_VOICES if rng.random() < 0.6 else voices)
    partner = rng.choice([voice for voice in rng.choice([voices, men]) if voice != lead])
    lead_weight = rng.uniform(0.45, 0.9)
    return {lead: lead_weight, partner: 1 - lead_weight}
