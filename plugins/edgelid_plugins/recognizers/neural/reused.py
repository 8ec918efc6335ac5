"""The neural recognizer of an existing model, so that a new back end needs no torch."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from edgelid import api
from edgelid_plugins.recognizers.neural.recognizer import NeuralRecognizer
from edgelid_plugins.recognizers.neural.settings import EmissionSettings


class ReusedNeural(NeuralRecognizer):
    """Copies a trained `neural` stage out of another model."""

    class Settings(EmissionSettings):
        model: str = api.DEFAULT_MODEL
        """A shipped model's name, or the path of a bundle's `model.toml`."""
        stage: str = "encoder"

    settings: Settings  # type: ignore[assignment]

    def fit(self, data: api.TrainingSet, folder: Path) -> None:
        model, stage = self.settings.model, self.settings.stage
        # The file is named, not its folder, so that training notices when that model changes.
        index = data.recipe_folder / model
        if index.is_dir():
            raise api.EdgelidError(f"{index} is a folder. Name the model.toml in it.")
        bundle = api.open_bundle(index.parent if index.is_file() else model)
        neural = [s.name for s in bundle.spec.stages if s.plugin in ("neural", "reused-neural")]
        if stage not in neural:
            remedy = api.suggest(stage, neural)
            raise api.EdgelidError(f"{model} has no neural stage named {stage!r}. {remedy}")
        if not _is_fed_alike(bundle.spec, stage, data):
            raise api.EdgelidError(
                f"Stage {data.stage!r} needs the rate and front-end of {model}. Copy them from it."
            )
        users = {s.plugin for s in data.stages if data.stage in s.inputs}
        if "language-head" in users and bundle.spec.languages != self.languages:
            raise api.EdgelidError(
                f"The language head of {model} knows {', '.join(bundle.spec.languages)}, in that "
                "order. List the same languages, or take that scorer out."
            )
        shutil.copytree(bundle.stage_folders[stage], folder, dirs_exist_ok=True)


def _is_fed_alike(original: Any, stage: str, data: api.TrainingSet) -> bool:
    theirs, ours = _frontend(original.stages, stage), _frontend(data.stages, data.stage)
    # Mel bands are laid out in hertz, so a higher rate gives the same features.
    is_heard = data.rate_hz >= original.rate_hz and theirs.plugin == ours.plugin
    return is_heard and theirs.settings.items() <= ours.settings.items()


def _frontend(stages: Sequence[api.StageSpec], stage: str) -> api.StageSpec:
    by_name = {each.name: each for each in stages}
    return by_name.get(by_name[stage].inputs[0], by_name[stage])
