"""All that a stage is given to learn from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, TypeAlias

import numpy as np

from edgelid.audio.samples import Samples
from edgelid.plugin.stage_spec import StageSpec

Rng: TypeAlias = "np.random.Generator"  # quoted, since loading it would cost every run 3 MB


@dataclass(frozen=True)
class TrainingClip:
    path: Path
    language: str
    """One of the model's languages, or `other`."""
    text: str
    weight: float = 1.0
    part: str = ""
    listed_in: str = ""
    start_s: float = 0.0
    end_s: float | None = None
    """None for the end of the file. Many clips may be spans of one `path`."""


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


class Radio(Protocol):
    """The recipe's simulated channel."""

    rate_hz: int
    noises: list[Samples]
    music: list[Samples]

    def transmit(self, samples: Samples, rng: Rng) -> Samples:
        """Degrade `samples`, keeping their length and timing."""

    def some_music(self, duration_s: float, rng: Rng) -> Samples:
        """A random stretch of `music`, in another key and tempo."""


class TrainingSet(Protocol):
    stage: str
    """The name of the stage being fitted, among all the model's `stages`."""
    stages: Sequence[StageSpec]
    rate_hz: int
    clips: Sequence[TrainingClip]
    radio: Radio
    seed: int
    recipe_folder: Path
    """Paths in settings are relative to this."""
    checkpoints: Path
    """Survives an interruption, for as long as the stage's settings and data stay the same."""
    cache: Path
    """Shared by all stages and runs. Name files in it after what they were made from."""

    def examples(self) -> Iterator[Example]:
        """The examples that the recipe asks for, the same on every call."""

    def draw(self, count: int, rng: Rng) -> list[TrainingClip]:
        """Clips at random, by their weights, and equally often for each language."""

    def example(self, clip: TrainingClip, rng: Rng, crop_s: float | None = None) -> Example:
        """A fresh degraded copy of `clip`, or of a random `crop_s` seconds of it."""

    def samples(self, clip: TrainingClip) -> Samples:
        """The clip as recorded, at the model's rate."""

    def inputs_for(self, samples: Samples) -> tuple[Any, ...]:
        """What the stages before this one make of `samples`."""

    def with_clips(self, clips: Sequence[TrainingClip]) -> "TrainingSet": ...

    def warn(self, message: str) -> None:
        """Show the user a line."""
