"""The `TrainingSet` that the driver gives each stage."""

import functools
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from edgelid.audio.files import read_audio
from edgelid.audio.samples import Audio, Samples
from edgelid.model.stage_graph import Model
from edgelid.plugin.stage_spec import StageSpec
from edgelid.plugin.training_set import Example, Radio, Rng, TrainingClip
from edgelid.text.progress import with_progress
from edgelid.training.effects import change_speed
from edgelid.training.recipe import FitSpec

SPEED_RANGE = (0.82, 1.16)


@dataclass
class StageData:
    stage: str
    model: Model
    clips: Sequence[TrainingClip]
    spec: FitSpec
    radio: Radio
    radio_share: float
    seed: int
    recipe_folder: Path
    checkpoints: Path
    cache: Path

    def __post_init__(self) -> None:
        self.stages: Sequence[StageSpec] = self.model.spec_to_store().stages
        self.rate_hz = self.model.spec.rate_hz

    def examples(self) -> Iterator[Example]:
        rng = np.random.default_rng(self.seed)
        clips = self.draw(self.spec.draws, rng) if self.spec.draws else self.clips
        for clip in with_progress(clips, self.stage, len(clips)):
            crop_s = self.spec.crop_s and float(np.exp(rng.uniform(*np.log(self.spec.crop_s))))
            yield self.example(clip, rng, crop_s)

    def draw(self, count: int, rng: Rng) -> list[TrainingClip]:
        totals: dict[str, float] = defaultdict(float)
        for clip in self.clips:
            totals[clip.language] += clip.weight
        chances = [clip.weight / totals[clip.language] / len(totals) for clip in self.clips]
        return [self.clips[index] for index in rng.choice(len(self.clips), count, p=chances)]

    def example(self, clip: TrainingClip, rng: Rng, crop_s: float | None = None) -> Example:
        whole, rate_hz = self.samples(clip), self.rate_hz
        length = min(len(whole), int(crop_s * rate_hz)) if crop_s else len(whole)
        start = int(rng.integers(len(whole) - length + 1))
        samples = whole[start : start + length]
        if rng.random() < self.radio_share:
            samples = self.radio.transmit(change_speed(samples, rng.uniform(*SPEED_RANGE)), rng)
        text = clip.text if length == len(whole) else ""
        span_s = (start / rate_hz, (start + length) / rate_hz)
        return Example(clip, self.inputs_for(samples), text, span_s)

    def samples(self, clip: TrainingClip) -> Samples:
        return read_at_rate(clip.path, self.rate_hz, clip.start_s, clip.end_s)

    def inputs_for(self, samples: Samples) -> tuple[Any, ...]:
        outputs = self.model.outputs(Audio(samples, self.rate_hz))
        return tuple(outputs[name] for name in self.model.inputs[self.stage])

    def with_clips(self, clips: Sequence[TrainingClip]) -> "StageData":
        return replace(self, clips=clips)

    def warn(self, message: str) -> None:
        print(f"{self.stage}: {message}", file=sys.stderr, flush=True)


@functools.lru_cache(maxsize=20_000)  # decoding again on each pass would cost more than the radio
def read_at_rate(
    path: Path, rate_hz: int, start_s: float = 0.0, end_s: float | None = None
) -> Samples:
    return read_audio(path, start_s, end_s).resampled(rate_hz).samples
