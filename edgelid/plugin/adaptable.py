"""Stages that `edgelid adapt` can add to a trained model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from edgelid.plugin.evidence import StageOutputs
from edgelid.plugin.stage_spec import StageSpec
from edgelid.plugin.stages import Classifier, Stage
from edgelid.plugin.training_set import Example, TrainingSet


class Adaptable(Stage, ABC):
    """A stage that learns without transcripts or audio."""

    @abstractmethod
    def adapt(self, examples: Sequence[Example], folder: Path) -> None:
        """Learn from each example's inputs and language, and write what `load` reads.

        Cross-validation calls this many times, so it must be quick and start afresh. A clip's
        windows share a `clip.weight` of one. Examples in different `clip.part`s share no speaker
        or stretch of time, so each part can test what the others teach.
        """

    def fit(self, data: TrainingSet, folder: Path) -> None:
        self.adapt(list(data.examples()), folder)


class SiteClassifier(Adaptable, Classifier, ABC):
    """A classifier that goes on top of a trained model."""

    @classmethod
    @abstractmethod
    def wiring(
        cls, stages: Sequence[StageSpec], outputs: StageOutputs, words: Sequence[str]
    ) -> Sequence[StageSpec]:
        """All the adapted model's stages: the given ones, any new ones, and last this classifier.

        `outputs` are the given stages' for one of the site's clips, and `words` its local names.
        New stages after the original classifier learn from all the clips. Those before it get that
        one example. One that repeats a given stage under another name is a copy, already fitted.
        """
