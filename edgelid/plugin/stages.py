"""The plugin kinds that make up a model."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from pathlib import Path
from typing import Any

from edgelid.plugin.base import Plugin
from edgelid.plugin.evidence import Emissions, Features, Hypotheses, Probabilities, Scores
from edgelid.plugin.training_set import TrainingSet


class Stage(Plugin):
    """One step of a model. All channels share it, so `run` must keep nothing between calls."""

    needs_paths = True
    """False if it reads only the `total`, `frames` and `speech_s` of any hypothesis."""

    def __init__(self, settings: Any, languages: tuple[str, ...], rate_hz: int) -> None:
        super().__init__(settings)
        self.languages = languages
        self.rate_hz = rate_hz

    def fit(self, data: TrainingSet, folder: Path) -> None:
        """Learn from `data` and write the result into `folder`. `load` is called next."""

    def load(self, folder: Path) -> None:
        """Read what `fit` wrote."""

    def for_answers(self, answers: Collection[str]) -> "Stage":
        """The stage to run where only these classes are on offer, if another would do less work."""
        return self

    def run(self, *inputs: Any, **unused: Any) -> Any:
        """Turn the outputs of the stages named as inputs, for one window, into this stage's.

        Its annotations declare the types that the stage takes and gives.
        """
        raise NotImplementedError


class Frontend(Stage, ABC):
    @abstractmethod
    def run(self, *inputs: Any, **unused: Any) -> Features:
        """Usually from one input, the `Audio`."""


class Recognizer(Stage, ABC):
    """An acoustic model (features to emissions), a decoder (emissions to hypotheses), or both."""

    @abstractmethod
    def run(self, *inputs: Any, **unused: Any) -> Emissions | Hypotheses: ...

    def run_without_paths(self, *inputs: Any, **unused: Any) -> Emissions | Hypotheses:
        """Called in place of `run` when no stage `needs_paths`, to save a decoder's trace-back."""
        return self.run(*inputs)


class Scorer(Stage, ABC):
    @abstractmethod
    def run(self, *inputs: Any, **unused: Any) -> Scores: ...


class Classifier(Stage, ABC):
    """A model's last stage. It gets each scorer's output, pooled over the stretch being judged.

    It may also name an earlier classifier as an input, to correct that one's probabilities.
    """

    @abstractmethod
    def run(self, *scores: Any, **unused: Any) -> Probabilities: ...


class StageStream(ABC):
    """A stage's state for one transmission."""

    @abstractmethod
    def feed(self, *inputs: Any, **unused: Any) -> Any:
        """Take the next piece of each input, and give the next piece of the output.

        Any piece may be empty. The keyword `is_last` says that nothing may be held back.
        """


class Streaming(Stage, ABC):
    """Mix this into a front-end, recognizer or scorer that can take each sample just once.

    The engine streams it if its inputs are audio or stream too, and otherwise calls `run`.
    """

    @abstractmethod
    def start(self) -> StageStream:
        """Fresh state. Its pieces, joined, must be what `run` gives for all the input at once."""

    def start_without_paths(self) -> StageStream:
        """Called in place of a recognizer's `start` when no stage `needs_paths`."""
        return self.start()
