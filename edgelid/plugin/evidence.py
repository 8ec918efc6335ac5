"""What passes between a model's stages, from features to scores."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from edgelid.audio.samples import Floats
from edgelid.decoding.topology import Topology

OutputType = Literal["audio", "features", "emissions", "hypotheses", "scores", "probabilities"]


@dataclass(frozen=True)
class Features:
    frames: Floats
    """Shaped (frames, dimensions)."""
    frame_s: float


@dataclass(frozen=True)
class Emissions:
    """An acoustic model's output, which any number of decoders can search."""

    log_scores: Floats
    """Shaped (frames, columns). The topology says which columns make up a phone."""
    frame_s: float
    """The mean length of a frame."""
    topology: Topology
    speech_s: float
    """How much speech the acoustic model heard."""
    extras: Mapping[str, Floats] = field(default_factory=dict)
    """Any further outputs of the model, for scorers that know them by name."""
    starts_s: NDArray[Any] | None = None
    """When each frame starts, if they differ in length."""

    @property
    def frame_starts_s(self) -> NDArray[Any]:
        even_starts_s = np.arange(len(self.log_scores)) * self.frame_s
        return even_starts_s if self.starts_s is None else self.starts_s

    def frames_at(self, times_s: NDArray[Any]) -> NDArray[np.intp]:
        """The number of the frame that covers each time."""
        return np.searchsorted(self.frame_starts_s, times_s, "right") - 1


@dataclass(frozen=True)
class Hypothesis:
    """A decoder's best token sequence. Its scores are log-probabilities summed over the frames."""

    tokens: tuple[str, ...]
    frames: int
    speech_s: float
    acoustic: float = 0.0
    linguistic: float = 0.0

    @property
    def total(self) -> float:
        return self.acoustic + self.linguistic

    def followed_by(self, later: "Hypothesis") -> "Hypothesis":
        return Hypothesis(
            self.tokens + later.tokens,
            self.frames + later.frames,
            self.speech_s + later.speech_s,
            self.acoustic + later.acoustic,
            self.linguistic + later.linguistic,
        )


Hypotheses = dict[str, Hypothesis]
"""By the language whose model guided the search, or under one name of the recognizer's choice."""


@dataclass(frozen=True)
class Scores:
    """Named averages over `speech_s` of speech.

    Each array has a value per language in the model's order, higher meaning likelier, or
    a single value that belongs to no language. One named `embedding` may have any length.
    """

    values: Mapping[str, Floats]
    speech_s: float
    start_s: float = 0.0
    end_s: float = 0.0
    """The stretch that was scored, from the start of the speech. The engine fills these in."""

    def pooled_with(self, other: "Scores") -> "Scores":
        speech_s = self.speech_s + other.speech_s
        share = other.speech_s / speech_s if speech_s else 0.5
        values = {
            name: (1 - share) * own + share * other.values[name]
            for name, own in self.values.items()
        }
        return Scores(
            values, speech_s, min(self.start_s, other.start_s), max(self.end_s, other.end_s)
        )


Probabilities = dict[str, float]
"""By language, with `other` if the model knows that class. Empty means no speech."""


class StageOutputs(dict[str, Any], ABC):
    """Each stage's output for one stretch of audio, by the stage's name."""

    @abstractmethod
    def type_of(self, name: str) -> OutputType: ...
