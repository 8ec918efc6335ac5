"""The plugin kinds that make up a model."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from edgelid.audio import Samples
from edgelid.evidence import Emissions, Features, Hypotheses, Probabilities, Scores
from edgelid.model_spec import StageSpec
from edgelid.plugin import Plugin

if TYPE_CHECKING:
    from edgelid.training.training_set import Example, TrainingSet


@dataclass(frozen=True)
class Speech:
    """The next piece of a transmission."""

    samples: Samples
    start_sample: int
    """Counted from the first sample that the segmenter was fed."""
    is_last: bool


class Segmenter(Plugin, ABC):
    """Finds the transmissions in one channel. How its input is cut must not move them."""

    def __init__(self, settings: Any, rate_hz: int) -> None:
        super().__init__(settings)
        self.rate_hz = rate_hz

    @abstractmethod
    def feed(self, samples: Samples) -> list[Speech]: ...

    @abstractmethod
    def close(self) -> list[Speech]:
        """End any open transmission."""


class Stage(Plugin):
    """One step of a model. All channels share it, so `run` must keep nothing between calls."""

    def __init__(self, settings: Any, languages: tuple[str, ...], rate_hz: int) -> None:
        super().__init__(settings)
        self.languages = languages
        self.rate_hz = rate_hz

    def fit(self, data: "TrainingSet", folder: Path) -> None:
        """Learn from `data` and write the result into `folder`. `load` is called next."""

    def load(self, folder: Path) -> None:
        """Read what `fit` wrote."""

    def run(self, *inputs: Any, **unused: Any) -> Any:
        """Turn the outputs of the stages named as inputs, for one window, into this stage's."""
        raise NotImplementedError


class Frontend(Stage, ABC):
    @abstractmethod
    def run(self, *inputs: Any, **unused: Any) -> Features:
        """Usually from one input, the `Audio`."""


class Recognizer(Stage, ABC):
    """An acoustic model (features to emissions), a decoder (emissions to hypotheses), or both."""

    @abstractmethod
    def run(self, *inputs: Any, **unused: Any) -> Emissions | Hypotheses: ...


class Scorer(Stage, ABC):
    @abstractmethod
    def run(self, *inputs: Any, **unused: Any) -> Scores: ...


class Classifier(Stage, ABC):
    """A model's last stage. It gets each scorer's output pooled over a transmission's windows."""

    @abstractmethod
    def run(self, *scores: Scores) -> Probabilities: ...


class Adaptable(Stage, ABC):
    """A stage that learns without transcripts or audio, so that `edgelid adapt` can add it."""

    @abstractmethod
    def adapt(self, examples: Sequence["Example"], folder: Path) -> None:
        """Learn from each example's inputs and language, and write what `load` reads.

        Cross-validation calls this many times, so it must be quick and start afresh.
        """

    def fit(self, data: "TrainingSet", folder: Path) -> None:
        self.adapt(list(data.examples()), folder)


class SiteClassifier(Adaptable, Classifier, ABC):
    """A classifier that `edgelid adapt` puts on top of a trained model."""

    @classmethod
    @abstractmethod
    def wiring(
        cls, stages: Sequence[StageSpec], outputs: Mapping[str, Any], words: Sequence[str]
    ) -> Sequence[StageSpec]:
        """All the adapted model's stages: the given ones, any new ones, and last this classifier.

        `outputs` has a sample of each given stage's output, and `words` the site's local names.
        New stages after the original classifier learn from the site's clips. Those before it
        get one example, which shows only what kind of input they have. One that repeats a given
        stage under another name is a copy of it, already fitted.
        """
