"""Names a stage's fit after all that it learns from: files by their content, wherever they lie."""

import functools
import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from edgelid.model.bundle import sha256_of
from edgelid.plugin.stage_spec import AUDIO
from edgelid.plugin.training_set import TrainingClip
from edgelid.training.recipe import Recipe, RecipeStage


class Fingerprints:
    def __init__(self, recipe: Recipe, folder: Path, sounds: Sequence[Sequence[Path]]) -> None:
        """`sounds` are the files of the simulated channel."""
        self._folder = folder
        self._content_of = functools.cache(sha256_of)
        channel = recipe.channel.share, [list(map(self._content_of, files)) for files in sounds]
        self._by_stage = {AUDIO: repr((recipe.languages, recipe.rate_hz, recipe.seed, channel))}

    def of(
        self, stage: RecipeStage, settings: Mapping[str, Any], clips: Sequence[TrainingClip]
    ) -> str:
        """The stages that it reads must have been asked for first."""
        facts = (
            stage.plugin,
            stage.languages,
            self._with_files_by_content(settings),
            replace(stage.fit, parts=(), clips=()),  # these only choose the clips
            [self._by_stage[name] for name in stage.inputs],
            [(self._audio_of(c), c.language, c.text, c.weight) for c in clips],
        )
        self._by_stage[stage.name] = hashlib.sha256(repr(facts).encode()).hexdigest()[:12]
        return self._by_stage[stage.name]

    def _audio_of(self, clip: TrainingClip) -> object:
        content = self._content_of(clip.path)
        return (content, clip.start_s, clip.end_s) if clip.start_s or clip.end_s else content

    def _with_files_by_content(self, value: object) -> object:
        match value:
            case Mapping():
                return {key: self._with_files_by_content(value[key]) for key in sorted(value)}
            case list():
                return list(map(self._with_files_by_content, value))
            case str() if (self._folder / value).is_file():
                return self._content_of(self._folder / value)
        return value
