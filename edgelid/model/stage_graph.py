"""A model's stages, built and connected."""

import copy
import math
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from edgelid.audio.samples import Audio
from edgelid.decision import OTHER
from edgelid.errors import EdgelidError
from edgelid.host import PluginHost
from edgelid.model.bundle import damaged, open_bundle
from edgelid.model.schedule import Schedule
from edgelid.model.spec import ModelSpec
from edgelid.model.stage_types import check_inputs, declared_output
from edgelid.plugin.evidence import Emissions, OutputType, Probabilities, Scores, StageOutputs
from edgelid.plugin.registration import cause_of
from edgelid.plugin.segmenter import Segmenter
from edgelid.plugin.settings import spelt_out
from edgelid.plugin.stage_spec import AUDIO
from edgelid.plugin.stages import Stage, StageStream


class Model:
    def __init__(self, spec: ModelSpec, host: PluginHost) -> None:
        """Build the stages unfitted. Training fits them; `load` reads them from a bundle."""
        self.spec = spec
        self.host = host
        self.plugins = {s.name: host.find(s.kind, s.plugin) for s in spec.stages}
        self.inputs = {stage.name: stage.inputs for stage in spec.stages}
        self.stages: dict[str, Stage] = {}
        self.output_types: dict[str, OutputType | None] = {AUDIO: "audio"}
        for each in spec.stages:
            languages = each.languages or spec.languages
            stage = host.build(each.kind, each.plugin, each.settings, languages, spec.rate_hz)
            check_inputs(each, stage, self.output_types)
            self.stages[each.name] = stage
            self.output_types[each.name] = declared_output(each, stage)
        self.schedule = Schedule.of(spec, self.stages)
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
                stage.load(bundle.folder_of(name))
            except Exception as error:
                cause = f"stage {name!r} did not load ({cause_of(error)})"
                raise damaged(bundle.path, cause) from error
        return model

    def spec_to_store(self) -> ModelSpec:
        """With every stage's defaults written out, so that no upgrade can move what was fitted."""
        stages = (
            replace(stage, settings=spelt_out(self.stages[stage.name].settings))
            for stage in self.spec.stages
        )
        return replace(self.spec, stages=tuple(stages))

    def with_segmenter_settings(self, **settings: Any) -> "Model":
        """The same stages, shared."""
        model, segmenter = copy.copy(self), self.spec.segmenter
        changed = replace(segmenter, settings=segmenter.settings | settings)
        model.spec = replace(self.spec, segmenter=changed)
        model.new_segmenter()
        return model

    def for_answers(self, answers: Collection[str]) -> "Model":
        """Without the work that bears only on classes that are not on offer."""
        stages = {name: stage.for_answers(answers) for name, stage in self.stages.items()}
        if stages == self.stages:
            return self
        model = copy.copy(self)
        model.stages, model.schedule = stages, Schedule.of(self.spec, stages)
        return model

    def new_segmenter(self) -> Segmenter:
        segmenter = self.spec.segmenter
        return self.host.build("segmenter", segmenter.plugin, segmenter.settings, self.spec.rate_hz)

    def outputs(self, audio: Audio) -> "Outputs":
        """Of every stage run on `audio` as one window, whether or not it could stream."""
        return Outputs(self, {AUDIO: audio})

    def run(self, name: str, inputs: Sequence[Any], paths: bool = True) -> Any:
        with self.plugins[name].blamed():
            if not paths and (recognizer := self.schedule.pathless.get(name)):
                return recognizer.run_without_paths(*inputs)
            return self.stages[name].run(*inputs)

    def start_streams(self, paths: bool = True) -> dict[str, StageStream]:
        streams = {}
        for name, stage in self.schedule.streamed.items():
            with self.plugins[name].blamed():
                is_traced = paths or name not in self.schedule.pathless
                streams[name] = stage.start() if is_traced else stage.start_without_paths()
        return streams

    def feed(self, streams: Mapping[str, StageStream], audio: Audio, is_last: bool) -> "Outputs":
        """The next piece from each of the streams."""
        pieces = self.outputs(audio)
        for name, stream in streams.items():
            inputs = [pieces[earlier] for earlier in self.inputs[name]]
            with self.plugins[name].blamed():
                pieces[name] = stream.feed(*inputs, is_last=is_last)
        return pieces

    def classify(self, scores: Mapping[str, Scores]) -> Probabilities:
        name = self.spec.stages[-1].name
        with self.plugins[name].blamed():
            return _checked(Outputs(self, scores)[name], self.spec.languages)


class Outputs(StageOutputs):
    """A stage whose output is not yet known runs once, when first asked for."""

    def __init__(self, model: Model, known: Mapping[str, Any], paths: bool = True) -> None:
        """Without `paths`, hypotheses hold only as much as the classifier needs."""
        super().__init__(known)
        self._model = model
        self._paths = paths

    def __missing__(self, name: str) -> Any:
        inputs = [self[earlier] for earlier in self._model.inputs[name]]
        self[name] = self._model.run(name, inputs, self._paths)
        return self[name]

    def type_of(self, name: str) -> OutputType:
        if declared := self._model.output_types[name]:
            return declared
        return "emissions" if isinstance(self[name], Emissions) else "hypotheses"


def _checked(given: Probabilities, languages: Sequence[str]) -> Probabilities:
    """NaN or a misnamed class would otherwise come out as a confident answer."""
    probabilities = {name: float(share) for name, share in given.items()}
    known = {*languages, OTHER}
    if not all(name in known and math.isfinite(share) for name, share in probabilities.items()):
        raise ValueError(f"{probabilities} are not probabilities of {', '.join(languages)}")
    return probabilities
