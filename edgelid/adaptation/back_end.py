"""Fits the stages that adapting appends, each on outputs that have not seen the clip's label."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from edgelid.adaptation.scored_clip import ScoredClip
from edgelid.adaptation.site_clips import voice
from edgelid.corpus.manifest import Clip
from edgelid.model.stage_graph import Model
from edgelid.plugin.adaptable import Adaptable
from edgelid.plugin.evidence import Probabilities
from edgelid.plugin.training_set import Example, TrainingClip

FOLDS = 5
Clips = Sequence[ScoredClip]


@dataclass(frozen=True)
class BackEnd:
    model: Model
    names: Sequence[str]
    """The appended stages, in order. The last is the classifier."""
    workspace: Path

    def inputs(self) -> set[str]:
        """The earlier stages that these read."""
        read = {earlier for name in self.names for earlier in self.model.inputs[name]}
        return read.difference(self.names)

    def cross_validate(self, heard: Clips) -> Iterator[tuple[ScoredClip, Probabilities]]:
        """Each clip with the answer of a back end that was fitted without it."""
        for training, held_out in folds(heard):
            self.fit(training)
            for clip in held_out:
                outputs = dict(clip.windows[0])
                for name in self.names:
                    outputs[name] = self._run(name, outputs)
                yield clip, outputs[self.names[-1]]

    def fit(self, heard: Clips) -> None:
        heard = [replace(clip, windows=list(map(dict, clip.windows))) for clip in heard]
        for name in self.names[:-1]:
            # A scorer is too sure of the clips that it learnt from, and would fool the next stage.
            for training, held_out in folds(heard):
                self._adapt(name, training)
                for outputs in (window for clip in held_out for window in clip.windows):
                    outputs[name] = self._run(name, outputs)
            self._adapt(name, heard)
        self._adapt(self.names[-1], heard)

    def _adapt(self, name: str, heard: Clips) -> None:
        windows = [(entry.clip, outputs) for entry in heard for outputs in entry.windows]
        adapt_stage(self.model, name, windows, self.workspace)

    def _run(self, name: str, outputs: dict[str, Any]) -> Any:
        return self.model.run(name, [outputs[earlier] for earlier in self.model.inputs[name]])


def adapt_stage(
    model: Model, name: str, windows: Sequence[tuple[Clip, dict[str, Any]]], workspace: Path
) -> None:
    """Fit one stage on clips' stage outputs, save it under `workspace`, and load it."""
    stage, folder = model.stages[name], workspace / name
    folder.mkdir(exist_ok=True)
    if isinstance(stage, Adaptable):
        examples = [
            Example(
                TrainingClip(clip.path, clip.language, text=""),
                tuple(outputs[earlier] for earlier in model.inputs[name]),
                text="",
                span_s=(0.0, 0.0),
            )
            for clip, outputs in windows
        ]
        stage.adapt(examples, folder)
    stage.load(folder)


def folds(heard: Clips) -> Iterator[tuple[Clips, Clips]]:
    """Training and held-out clips. Classes are spread evenly, and no speaker is split."""
    groups = defaultdict(list)
    for entry in heard:
        groups[voice(entry.clip)].append(entry)
    parts: list[list[ScoredClip]] = [[] for _ in range(FOLDS)]
    counts: Counter[tuple[int, str]] = Counter()
    for group in sorted(groups.values(), key=len, reverse=True):
        languages = [entry.clip.language for entry in group]
        part = min(range(FOLDS), key=lambda p: sum(counts[p, name] for name in languages))
        parts[part] += group
        counts.update((part, name) for name in languages)
    for held_out in filter(None, parts):
        yield [entry for part in parts if part is not held_out for entry in part], held_out
