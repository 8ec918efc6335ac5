"""A model's stages, built and wired together."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from edgelid.audio import Audio
from edgelid.bundle import damaged, open_bundle
from edgelid.decision import OTHER
from edgelid.errors import EdgelidError
from edgelid.evidence import Probabilities, Scores
from edgelid.host import PluginHost
from edgelid.model_spec import AUDIO, ModelSpec
from edgelid.registration import cause_of
from edgelid.stages import Segmenter, Stage
from edgelid.wiring import check_inputs


class Model:
    def __init__(self, spec: ModelSpec, host: PluginHost) -> None:
        """Build the stages unfitted. Training fits them; `load` reads them from a bundle."""
        self.spec = spec
        self.host = host
        self.plugins = {s.name: host.find(s.kind, s.plugin) for s in spec.stages}
        self.inputs = {stage.name: stage.inputs for stage in spec.stages}
        self.stages: dict[str, Stage] = {
            stage.name: host.build(
                stage.kind,
                stage.plugin,
                stage.settings,
                stage.languages or spec.languages,
                spec.rate_hz,
            )
            for stage in spec.stages
        }
        for stage in spec.stages:
            check_inputs(stage, self.stages)
        self.segmenter_plugin = host.find("segmenter", spec.segmenter.plugin)
        self.new_segmenter()  # so that a wrong one is reported now, not at the first audio

    @classmethod
    def load(cls, name_or_folder: str | Path, host: PluginHost) -> "Model":
        bundle = open_bundle(name_or_folder)
        try:
            model = cls(bundle.spec, host)
        except EdgelidError as error:
            raise EdgelidError(f"The model {name_or_folder} cannot be used. {error}") from error
        for name, stage in model.stages.items():
            try:
                stage.load(bundle.stage_folders.get(name, bundle.path / name))
            except Exception as error:
                cause = f"stage {name!r} did not load ({cause_of(error)})"
                raise damaged(bundle.path, cause) from error
        return model

    def new_segmenter(self) -> Segmenter:
        segmenter = self.spec.segmenter
        return self.host.build("segmenter", segmenter.plugin, segmenter.settings, self.spec.rate_hz)

    def outputs(self, audio: Audio) -> "Outputs":
        return Outputs(self, audio)

    def scores(self, outputs: "Outputs") -> list[Scores]:
        """The classifier's inputs."""
        return [outputs[name] for name in self.spec.stages[-1].inputs]

    def classify(self, scores: Sequence[Scores]) -> Probabilities:
        name = self.spec.stages[-1].name
        with self.plugins[name].blamed():
            return _checked(self.run(name, scores), self.spec.languages)

    def run(self, name: str, inputs: Sequence[Any]) -> Any:
        with self.plugins[name].blamed():
            return self.stages[name].run(*inputs)


class Outputs(dict[str, Any]):
    """Each stage's output for one window of audio. A stage runs once, when first asked for."""

    def __init__(self, model: Model, audio: Audio) -> None:
        super().__init__({AUDIO: audio})
        self._model = model

    def __missing__(self, name: str) -> Any:
        inputs = [self[earlier] for earlier in self._model.inputs[name]]
        self[name] = self._model.run(name, inputs)
        return self[name]


def _checked(given: Probabilities, languages: Sequence[str]) -> Probabilities:
    """NaN or a misnamed class would otherwise come out as a confident answer."""
    probabilities = {name: float(share) for name, share in given.items()}
    if not all(
        name in (*languages, OTHER) and math.isfinite(share) for name, share in given.items()
    ):
        raise ValueError(f"{probabilities} are not probabilities of {', '.join(languages)}")
    return probabilities
