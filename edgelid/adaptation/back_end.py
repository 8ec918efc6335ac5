"""Fits the stages that adapting appends, each on outputs that have not seen the clip's label."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from edgelid.adaptation.hold_out import HoldOut
from edgelid.adaptation.scored_clip import ScoredClip
from edgelid.model.stage_graph import Model, Outputs
from edgelid.plugin.adaptable import Adaptable
from edgelid.plugin.evidence import Probabilities
from edgelid.plugin.training_set import Example, TrainingClip

Clips = Sequence[ScoredClip]


@dataclass(frozen=True)
class BackEnd:
    model: Model
    names: Sequence[str]
    """The appended stages that learn, or read one that does. The last is the classifier."""
    workspace: Path

    def inputs(self) -> set[str]:
        """The earlier stages that these read."""
        read = {earlier for name in self.names for earlier in self.model.inputs[name]}
        return read.difference(self.names)

    def cross_validate(self, heard: Clips) -> Iterator[tuple[ScoredClip, Probabilities]]:
        """Each clip with the answer of a back end that was fitted without it."""
        for training, held_out in _splits(heard):
            self.fit(training)
            yield from ((clip, self.answer(clip)) for clip in held_out)

    def answer(self, clip: ScoredClip) -> Probabilities:
        return Outputs(self.model, clip.windows[0])[self.names[-1]]

    def fit(self, heard: Clips) -> None:
        heard = [replace(clip, windows=list(map(dict, clip.windows))) for clip in heard]
        for name in self.names[:-1]:
            # A scorer is too sure of the clips that it learnt from, and would fool the next stage.
            for training, held_out in _splits(heard):
                self.adapt_stage(name, training)
                for outputs in (window for clip in held_out for window in clip.windows):
                    outputs[name] = self.model.run(name, self._inputs_of(name, outputs))
            self.adapt_stage(name, heard)
        self.adapt_stage(self.names[-1], heard)

    def adapt_stage(self, name: str, heard: Clips) -> None:
        """Fit one stage, save it in the workspace, and load it."""
        stage, folder = self.model.stages[name], self.workspace / name
        folder.mkdir(exist_ok=True)
        if isinstance(stage, Adaptable):
            stage.adapt(list(self._examples(name, heard)), folder)
        stage.load(folder)

    def _examples(self, name: str, heard: Clips) -> Iterator[Example]:
        for entry, fold in zip(heard, _folds(heard), strict=True):
            path, language, weight = entry.clip.path, entry.clip.language, 1 / len(entry.windows)
            span: dict[str, Any] = {"start_s": entry.clip.start_s, "end_s": entry.clip.end_s}
            clip = TrainingClip(path, language, "", weight, part=str(fold), **span)
            for outputs in entry.windows:
                yield Example(clip, self._inputs_of(name, outputs), text="", span_s=(0.0, 0.0))

    def _inputs_of(self, name: str, outputs: dict[str, Any]) -> tuple[Any, ...]:
        return tuple(outputs[earlier] for earlier in self.model.inputs[name])


def _folds(heard: Clips) -> Sequence[int]:
    return HoldOut.of([entry.clip for entry in heard]).folds


def _splits(heard: Clips) -> Iterator[tuple[Clips, Clips]]:
    """Training and held-out clips."""
    placed = list(zip(heard, _folds(heard), strict=True))
    for held in sorted({fold for _, fold in placed}):
        yield [c for c, fold in placed if fold != held], [c for c, fold in placed if fold == held]
