"""All that a stage is given to learn from."""

import functools
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from edgelid.audio import Audio, Samples
from edgelid.audio_file import read_audio
from edgelid.model import Model
from edgelid.progress import with_progress
from edgelid.training.corpus import TrainingClip
from edgelid.training.effects import Rng, change_speed
from edgelid.training.radio import RadioChannel
from edgelid.training.recipe import FitSpec

SPEED_RANGE = (0.82, 1.16)


@dataclass(frozen=True)
class Example:
    clip: TrainingClip
    inputs: tuple[Any, ...]
    """The outputs of the stages that this one names as inputs."""
    text: str
    """The transcript; empty if there is none or the clip was cropped."""
    span_s: tuple[float, float]
    """The stretch of the clip that was heard."""

    @property
    def language(self) -> str:
        return self.clip.language


@dataclass(frozen=True)
class TrainingSet:
    stage: str
    model: Model
    clips: Sequence[TrainingClip]
    spec: FitSpec
    radio: RadioChannel
    radio_share: float
    seed: int
    recipe_folder: Path
    """Paths in settings are relative to this."""
    checkpoints: Path
    """Survives an interruption, for as long as the stage's settings and data stay the same."""
    cache: Path
    """Shared by all stages and runs. Name files in it after what they were made from."""

    def examples(self) -> Iterator[Example]:
        """The examples that the recipe asks for, the same on every call."""
        rng = np.random.default_rng(self.seed)
        clips = self.draw(self.spec.draws, rng) if self.spec.draws else self.clips
        for clip in with_progress(clips, self.stage, len(clips)):
            crop_s = self.spec.crop_s and float(np.exp(rng.uniform(*np.log(self.spec.crop_s))))
            yield self.example(clip, rng, crop_s)

    def draw(self, count: int, rng: Rng) -> list[TrainingClip]:
        """Clips at random, by their weights, and equally often for each language."""
        totals: dict[str, float] = defaultdict(float)
        for clip in self.clips:
            totals[clip.language] += clip.weight
        chances = [clip.weight / totals[clip.language] / len(totals) for clip in self.clips]
        return [self.clips[index] for index in rng.choice(len(self.clips), count, p=chances)]

    def example(self, clip: TrainingClip, rng: Rng, crop_s: float | None = None) -> Example:
        """A fresh degraded copy of `clip`, or of a random `crop_s` seconds of it."""
        rate_hz = self.model.spec.rate_hz
        whole = self.samples(clip)
        length = min(len(whole), int(crop_s * rate_hz)) if crop_s else len(whole)
        start = int(rng.integers(len(whole) - length + 1))
        samples = whole[start : start + length]
        if rng.random() < self.radio_share:
            samples = self.radio.transmit(change_speed(samples, rng.uniform(*SPEED_RANGE)), rng)
        text = clip.text if length == len(whole) else ""
        span_s = (start / rate_hz, (start + length) / rate_hz)
        return Example(clip, self.inputs_for(samples), text, span_s)

    def samples(self, clip: TrainingClip) -> Samples:
        """The clip as recorded, at the model's rate."""
        return read_at_rate(clip.path, self.model.spec.rate_hz)

    def inputs_for(self, samples: Samples) -> tuple[Any, ...]:
        outputs = self.model.outputs(Audio(samples, self.model.spec.rate_hz))
        return tuple(outputs[name] for name in self.model.inputs[self.stage])

    def warn(self, message: str) -> None:
        print(f"{self.stage}: {message}", file=sys.stderr, flush=True)


@functools.lru_cache(maxsize=20_000)  # decoding again on each pass would cost more than the radio
def read_at_rate(path: Path, rate_hz: int) -> Samples:
    return read_audio(path).resampled(rate_hz).samples
