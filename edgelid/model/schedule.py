"""Which of a model's stages stream, and which run on windows."""

from collections.abc import Mapping
from dataclasses import dataclass

from edgelid.model.spec import ModelSpec
from edgelid.plugin.stage_spec import AUDIO
from edgelid.plugin.stages import Recognizer, Stage, Streaming


@dataclass(frozen=True)
class Schedule:
    """It leaves out the stages that the classifier has no use for."""

    streamed: dict[str, Streaming]
    """In order. Each has only audio and earlier ones as inputs."""
    streamed_scorers: list[str]
    windowed_scorers: list[str]
    window_inputs: set[str]
    """The audio and the streamed outputs that must be kept until their window is run."""
    pathless: dict[str, Recognizer]
    """The recognizers whose readers want only totals."""

    @property
    def is_windowed(self) -> bool:
        return bool(self.windowed_scorers)

    @classmethod
    def of(cls, model: ModelSpec, stages: Mapping[str, Stage]) -> "Schedule":
        specs, scorers = model.stages, model.scorers
        needed = set(scorers)
        for spec in reversed(specs):
            needed.update(spec.inputs if spec.name in needed else ())
        streamed: dict[str, Streaming] = {}
        read_by_windows: set[str] = set()
        for spec in (spec for spec in specs if spec.name in needed):
            stage = stages[spec.name]
            if isinstance(stage, Streaming) and {AUDIO, *streamed}.issuperset(spec.inputs):
                streamed[spec.name] = stage
            else:
                read_by_windows.update(spec.inputs)
        traced = {
            n for s in specs if s.name in needed and stages[s.name].needs_paths for n in s.inputs
        }
        return cls(
            streamed,
            [name for name in scorers if name in streamed],
            [name for name in scorers if name not in streamed],
            read_by_windows & {AUDIO, *streamed},
            {
                n: stage
                for n in needed - traced - {AUDIO}
                if isinstance(stage := stages[n], Recognizer)
            },
        )
