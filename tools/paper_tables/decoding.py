"""Decodes each clip once, as a stage of a recipe, so that the training cache keeps the result."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace
from typing import Any, NamedTuple

import msgspec
import numpy as np
from msgspec.structs import replace

from edgelid import api
from edgelid.corpus.manifest import read_clips
from edgelid.engine.speech_finder import speech_in
from edgelid.host import PluginHost
from edgelid.training.driver import Training
from edgelid.training.recipe import FitSpec, Recipe, RecipeStage, read_recipe
from edgelid.training.stage_data import StageData


class Decoded(NamedTuple):
    hypotheses: tuple[api.Hypotheses, ...]
    language: str
    set_name: str = ""


@dataclass(frozen=True)
class Log:
    clips: list[Decoded]
    listed: dict[str, int]
    """How many clips of each language there were to draw from."""


@dataclass(frozen=True)
class Decoders:
    """The stages of a recipe whose names start with `prefix`, fitted unless the cache has them."""

    recipe_path: Path
    prefix: str
    cache: Path
    corpus: Path | None = None
    by_sentence: bool = False

    @property
    def recipe(self) -> Recipe:
        recipe = read_recipe(self.recipe_path, self.corpus)
        split = replace(recipe.split, by="sentence") if self.by_sentence else recipe.split
        return replace(recipe, split=split)

    def on_training(self, parts: Sequence[str], draws: int) -> Log:
        return self._log({}, FitSpec(parts=tuple(parts), draws=draws))

    def on_judging(self, manifests: Sequence[Path]) -> list[Decoded]:
        return self._log({"manifests": [str(m.resolve()) for m in manifests]}, FitSpec()).clips

    def _log(self, settings: dict[str, Any], fit: FitSpec) -> Log:
        recipe = self.recipe
        decoders = tuple(s.name for s in recipe.stages if s.name.startswith(self.prefix))
        stages = (
            *(stage for stage in recipe.stages if stage.kind in ("frontend", "recognizer")),
            RecipeStage("decoded", "scorer", "decoding-log", decoders, settings, fit=fit),
            RecipeStage("end", "classifier", "no-classifier", ("decoded",)),
        )
        recipe = replace(recipe, stages=stages)
        folders = Training(recipe, self.recipe_path.parent, self.cache, _host()).fit()
        return msgspec.msgpack.decode((folders["decoded"] / "log").read_bytes(), type=Log)


class _DecodingLog(api.Scorer):
    class Settings(api.Settings):
        manifests: tuple[str, ...] = ()
        """Decode these as they are, instead of the training examples."""

    def fit(self, data: api.TrainingSet, folder: Path) -> None:
        if manifests := self.settings.manifests:
            clips = [clip for manifest in manifests for clip in self._judged(Path(manifest), data)]
        else:
            clips = [Decoded(example.inputs, example.language) for example in data.examples()]
        log = Log(clips, dict(Counter(clip.language for clip in data.clips)))
        (folder / "log").write_bytes(msgspec.msgpack.encode(log))

    def run(self, *decoded: api.Hypotheses) -> api.Scores:
        raise TypeError("a log gives no scores")

    def _judged(self, manifest: Path, data: api.TrainingSet) -> list[Decoded]:
        assert isinstance(data, StageData)
        clips = [clip for clip in read_clips(manifest) if clip.language in self.languages]
        decoded = []
        for clip in api.with_progress(clips, manifest.stem, len(clips)):
            whole = api.read_audio(clip.path).resampled(self.rate_hz)
            speech = [piece.samples for piece in speech_in(data.model, [whole])]
            inputs = data.inputs_for(np.concatenate(speech or [whole.samples]))
            decoded.append(Decoded(inputs, clip.language, manifest.stem))
        return decoded


class _NoClassifier(api.Classifier):
    """A recipe has to end with one."""

    def run(self, *scores: api.Scores) -> api.Probabilities:
        return {}


def _host() -> PluginHost:
    plugins = SimpleNamespace(
        EDGELID_API_VERSION=api.API_VERSION,
        edgelid_scorers=api.hookimpl(lambda: {"decoding-log": _DecodingLog}),
        edgelid_classifiers=api.hookimpl(lambda: {"no-classifier": _NoClassifier}),
    )
    host = PluginHost()
    host.register(plugins, "paper-tables")
    return host
