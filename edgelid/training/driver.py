"""Fits a recipe's stages in order, and skips those that an earlier run finished."""

import shutil
import sys
import time
from pathlib import Path

from edgelid.audio.files import find_audio_files
from edgelid.errors import EdgelidError
from edgelid.host import PluginHost
from edgelid.model.bundle_writer import write_bundle
from edgelid.model.stage_graph import Model
from edgelid.plugin.settings import spelt_out
from edgelid.training.fingerprints import Fingerprints
from edgelid.training.radio import RadioChannel
from edgelid.training.recipe import Recipe, RecipeStage, read_recipe
from edgelid.training.split import read_corpus
from edgelid.training.stage_data import StageData, read_at_rate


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
        self._fingerprints = Fingerprints(recipe, folder, sounds)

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
        settings = spelt_out(self.model.stages[stage.name].settings)
        workspace = self._cache / f"{stage.name}-{self._fingerprints.of(stage, settings, clips)}"
        fitted, unfinished = workspace / "fitted", workspace / "unfinished"
        if not fitted.exists():
            started_s = time.monotonic()
            shutil.rmtree(unfinished, ignore_errors=True)
            unfinished.mkdir(parents=True)
            data = StageData(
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


def train(
    recipe_path: Path,
    cache: Path,
    host: PluginHost,
    out: Path | None = None,
    corpus: Path | None = None,
) -> Path:
    """Make the recipe's bundle and return its folder."""
    recipe = read_recipe(recipe_path, corpus)
    training = Training(recipe, recipe_path.parent, cache, host)
    stage_folders = training.fit()
    out = out or recipe_path.parent / (recipe.out or recipe_path.stem)
    write_bundle(out, training.model.spec_to_store(), stage_folders)
    return out


def _sound_files(folder: Path, name: str) -> list[Path]:
    files = find_audio_files(folder / name) if name else []
    if name and not files:
        raise EdgelidError(f"{folder / name} holds no audio. Correct the recipe's [channel].")
    return files
