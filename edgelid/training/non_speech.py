"""The sounds of a radio channel that are not speech."""

from collections.abc import Sequence

import numpy as np

from edgelid.audio.samples import Samples
from edgelid.plugin.training_set import Rng


def non_speech(duration_s: float, rate_hz: int, noises: Sequence[Samples], rng: Rng) -> Samples:
    """One of: a recorded noise, static, Morse, SELCAL, a siren, or a tune."""
    time_s = np.arange(int(duration_s * rate_hz)) / rate_hz

    def steps(values: np.ndarray, step_s: float) -> np.ndarray:
        return values[(time_s / step_s).astype(int) % len(values)]

    def tone(hz: np.ndarray | float) -> np.ndarray:
        return np.sin(2 * np.pi * np.cumsum(np.broadcast_to(hz, time_s.shape)) / rate_hz)

    match rng.integers(8):
        case 0:  # static, in crashes
            sound = rng.standard_normal(len(time_s)) * steps(
                rng.random(64) ** 4, rng.uniform(0.03, 1)
            )
        case 1:  # Morse
            sound = tone(rng.uniform(400, 1400)) * steps(
                rng.random(64) < 0.55, rng.uniform(0.05, 0.2)
            )
        case 2:  # SELCAL, DTMF and other pairs of tones
            step_s = rng.uniform(0.1, 1.2)
            pair = [tone(steps(rng.uniform(300, 1700, 16), step_s)) for _ in range(2)]
            sound = (pair[0] + pair[1]) * (time_s % step_s < 0.8 * step_s)
        case 3:  # a siren, or a locator beacon's sweep
            sound = tone(rng.uniform(300, 900) * (1 + (time_s * rng.uniform(-4, 4)) % 1))
        case _ if noises and rng.random() < 0.7:
            noise = noises[int(rng.integers(len(noises)))]
            sound = np.resize(np.roll(noise, rng.integers(len(noise))), len(time_s))
        case _:  # a tune in chords
            note_s = rng.uniform(0.12, 0.6)
            voices = [steps(110 * 2 ** (rng.integers(0, 36, 32) / 12), note_s) for _ in range(3)]
            partials = [tone(k * hz) * rng.random() / k for hz in voices for k in range(1, 5)]
            sound = np.sum(partials, axis=0) * np.exp(-rng.uniform(0, 8) * (time_s % note_s))
    return (0.5 * sound / (np.abs(sound).max() + 1e-9)).astype(np.float32)
