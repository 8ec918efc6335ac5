"""Fits a recipe's stages in order, and skips those that an earlier run finished."""

import hashlib
import shutil
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from edgelid.audio_file import find_audio_files
from edgelid.bundle import write_bundle
from edgelid.errors import EdgelidError
from edgelid.host import PluginHost
from edgelid.model import Model
from edgelid.model_spec import AUDIO
from edgelid.settings import read_settings
from edgelid.training.corpus import TrainingClip, read_corpus
from edgelid.training.radio import RadioChannel
from edgelid.training.recipe import Recipe, RecipeStage
from edgelid.training.training_set import TrainingSet, read_at_rate


class Training:
    def __init__(self, recipe: Recipe, folder: Path, cache: Path, host: PluginHost) -> None:
        """`folder` is the one that the recipe's paths start from."""
        self.recipe = recipe
        self.model = Model(recipe.model_spec(), host)
        self._folder = folder
        self._cache = cache
        self._corpus = read_corpus(recipe, folder)
        sound_folders = recipe.channel.noises, recipe.channel.recordings, recipe.channel.music
        sounds = [_sound_files(folder, name) for name in sound_folders]
        self._radio = RadioChannel(
            recipe.rate_hz, *([read_at_rate(f, recipe.rate_hz) for f in files] for files in sounds)
        )
        channel = recipe.channel.share, [list(map(_identity, files)) for files in sounds]
        self._fingerprints = {AUDIO: repr((recipe.languages, recipe.rate_hz, channel))}

    def fit(self) -> dict[str, Path]:
        """Fit and load every stage, and return their folders."""
        return {stage.name: self._fit_stage(stage) for stage in self.recipe.stages}

    def _fit_stage(self, stage: RecipeStage) -> Path:
        clips = [
            clip
            for clip in self._corpus
            if clip.part in (stage.fit.parts or [clip.part])
            and clip.listed_in in (stage.fit.clips or [clip.listed_in])
        ]
        if not clips:
            raise EdgelidError(f"No clip is left for stage {stage.name!r}. Add data or speakers.")
        workspace = self._cache / f"{stage.name}-{self._fingerprint(stage, clips)}"
        fitted, unfinished = workspace / "fitted", workspace / "unfinished"
        if not fitted.exists():
            started_s = time.monotonic()
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir(parents=True)
            data = TrainingSet(
                stage=stage.name,
                model=self.model,
                clips=clips,
                spec=stage.fit,
                radio=self._radio,
                radio_share=self.recipe.channel.share,
                seed=self.recipe.seed,
                recipe_folder=self._folder,
                checkpoints=workspace,
                cache=self._cache,
            )
            with self.model.plugins[stage.name].blamed():
                self.model.stages[stage.name].fit(data, unfinished)
            unfinished.rename(fitted)
            print(f"{stage.name}: fitted in {time.monotonic() - started_s:.0f} s", file=sys.stderr)
        self.model.stages[stage.name].load(fitted)
        return fitted

    def _fingerprint(self, stage: RecipeStage, clips: Sequence[TrainingClip]) -> str:
        """Changes whenever anything that the stage learns from does."""
        named_files = [self._folder / text for text in _strings(stage.settings)]
        facts = (
            stage.plugin,
            stage.settings,
            stage.fit,
            self.recipe.seed,
            [self._fingerprints[name] for name in stage.inputs],
            [(_identity(c.path), c.language, c.text, c.weight) for c in clips],
            [file.read_bytes() for file in named_files if file.is_file()],
        )
        self._fingerprints[stage.name] = hashlib.sha256(repr(facts).encode()).hexdigest()[:12]
        return self._fingerprints[stage.name]


def train(recipe_path: Path, cache: Path, host: PluginHost, out: Path | None = None) -> Path:
    """Make the recipe's bundle and return its folder."""
    recipe = read_settings(recipe_path, Recipe)
    stage_folders = Training(recipe, recipe_path.parent, cache, host).fit()
    out = out or recipe_path.parent / (recipe.out or recipe_path.stem)
    write_bundle(out, recipe.model_spec(), stage_folders)
    return out


def _sound_files(folder: Path, name: str) -> list[Path]:
    files = find_audio_files(folder / name) if name else []
    if name and not files:
        raise EdgelidError(f"{folder / name} holds no audio. Correct the recipe's [channel].")
    return files


def _identity(file: Path) -> tuple[str, int]:
    """The same wherever the file's folder is moved."""
    return file.name, file.stat().st_size


def _strings(value: object) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [text for item in value for text in _strings(item)]
    return [value] if isinstance(value, str) else []
