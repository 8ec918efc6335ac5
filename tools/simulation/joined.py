"""Recordings joined from labelled clips, so that each call's language and bounds are known."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edgelid.audio.samples import Samples

RATE_HZ = 8000


@dataclass(frozen=True)
class Call:
    samples: Samples
    language: str


@dataclass(frozen=True)
class Scene:
    """What lies between the calls and over them. Levels are RMS."""

    name: str
    gap_s: tuple[float, float]
    level_dbfs: tuple[float, float] = (-26, -20)
    """Each call's is drawn from this range, as each gap's length is from the one above."""
    gap_hiss_dbfs: float = -np.inf
    floor_dbfs: float = -np.inf
    whistle_db: float = -np.inf
    """Against the call's own level."""
    whistle_drift_hz_per_s: float = 0
    carrier: bool | None = None


def joined(
    calls: Sequence[Call], scene: Scene, rng: np.random.Generator
) -> tuple[Samples, list[tuple[float, float]]]:
    """The recording, which starts with its first call, and each call's start and end."""
    parts, spans_s, end_s = [], [], 0.0
    for call in calls:
        sound = call.samples / call.samples.std()
        sound = sound + _amplitude(scene.whistle_db) * _whistle(len(sound), scene, rng)
        gap = _hiss(round(rng.uniform(*scene.gap_s) * RATE_HZ), rng)
        parts.append(sound * _amplitude(rng.uniform(*scene.level_dbfs)))
        parts.append(gap * _amplitude(scene.gap_hiss_dbfs))
        spans_s.append((end_s, end_s + len(sound) / RATE_HZ))
        end_s += (len(sound) + len(gap)) / RATE_HZ
    samples = np.concatenate(parts)
    samples += _amplitude(scene.floor_dbfs) * _hiss(len(samples), rng)
    return samples.astype(np.float32), spans_s


def _amplitude(level_db: float) -> float:
    return float(10 ** (level_db / 20))


def _hiss(length: int, rng: np.random.Generator) -> Samples:
    return rng.standard_normal(length, np.float32)


def _whistle(length: int, scene: Scene, rng: np.random.Generator) -> Samples:
    """It wanders up and down, at most at the scene's rate."""
    time_s = np.arange(length) / RATE_HZ
    hz = rng.uniform(400, 2600) + scene.whistle_drift_hz_per_s * np.sin(time_s + rng.uniform(0, 7))
    tone: Samples = np.sqrt(2) * np.sin(2 * np.pi * np.cumsum(hz) / RATE_HZ)
    return tone
