"""A recipe: a model's description, with the data that each stage is fitted on."""

from pathlib import Path
from typing import Annotated, Literal

from msgspec import Meta, field
from msgspec.structs import replace

from edgelid.errors import EdgelidError
from edgelid.languages import language_code
from edgelid.model.spec import ModelSpec
from edgelid.plugin.settings import Settings, read_settings
from edgelid.plugin.stage_spec import StageSpec

Positive = Annotated[float, Meta(gt=0)]
Share = Annotated[float, Meta(ge=0, le=1)]

_CORPUS = "{corpus}"


class DataSpec(Settings):
    clips: str
    """A manifest, or a folder with a folder per language."""
    weight: Positive = 1.0
    """How often its clips are drawn, against others of the same language."""
    folder_weights: dict[str, Annotated[float, Meta(ge=0)]] = field(default_factory=dict)
    """Further factors, by the name of a clip's folder. Zero leaves the folder out."""
    languages: tuple[str, ...] = ()
    """Take only these. By default all are taken, and those that the model lacks are `other`."""
    part: str = ""
    """Put all of them in this part, and leave the split of the rest as it is."""

    def __post_init__(self) -> None:
        self.languages = tuple(map(language_code, self.languages))


class SplitSpec(Settings):
    by: Literal["speaker", "sentence"] = "speaker"
    parts: dict[str, Positive] = field(default_factory=lambda: {"acoustic": 0.5, "language": 0.5})


class ChannelSpec(Settings):
    share: Share = 0.85
    """How much of the training audio goes through the simulated radio."""
    noises: str = ""
    """A folder of background noises."""
    recordings: str = ""
    """A folder of real radio recordings, whose spectrum and hiss are lent to all languages."""
    music: str = ""
    """A folder of music without words, as examples of what is not speech."""


class FitSpec(Settings):
    parts: tuple[str, ...] = ()
    """The parts of the split to fit on; all by default."""
    clips: tuple[str, ...] = ()
    """Only these `data` entries, by their `clips`; all by default."""
    draws: Annotated[int, Meta(ge=0)] = 0
    """Draw this many examples, evenly by language. By default each clip is used once."""
    crop_s: tuple[Positive, Positive] | None = None
    """Cut each example to a random length in this range. It then has no transcript."""


class RecipeStage(StageSpec):
    fit: FitSpec = field(default_factory=FitSpec)


class Recipe(ModelSpec, kw_only=True):
    """Paths are relative to the recipe file, or start with `{corpus}`."""

    stages: Annotated[tuple[RecipeStage, ...], Meta(min_length=1)]
    data: Annotated[tuple[DataSpec, ...], Meta(min_length=1)]
    inherits_languages: bool = False
    """Whether a language may have no clips, since a pretrained stage knows it."""
    split: SplitSpec = field(default_factory=SplitSpec)
    channel: ChannelSpec = field(default_factory=ChannelSpec)
    seed: Annotated[int, Meta(ge=0)] = 0
    out: str = ""
    """The bundle's folder; by default the recipe's own name without `.toml`."""

    def __post_init__(self) -> None:
        self.languages = tuple(map(language_code, self.languages))
        self.priors = {language_code(name): weight for name, weight in self.priors.items()}
        super().__post_init__()
        if unknown := sorted({entry.part for entry in self.data} - {"", *self.split.parts}):
            raise ValueError(f"data is put in the part {unknown[0]!r}, which is not defined")
        known = {*self.split.parts, *(entry.clips for entry in self.data)}
        for stage in self.stages:
            if unknown := sorted({*stage.fit.parts, *stage.fit.clips} - known):
                raise ValueError(
                    f"stage {stage.name!r} fits on {unknown[0]!r}, which is not defined"
                )

    def model_spec(self) -> ModelSpec:
        stages = tuple(
            StageSpec(s.name, s.kind, s.plugin, s.inputs, s.settings, s.languages)
            for s in self.stages
        )
        return replace(ModelSpec(**self.model_fields()), stages=stages)


def read_recipe(path: Path, corpus: Path | None = None) -> Recipe:
    """With the folder `corpus` in place of `{corpus}`, in the paths of clips and sounds."""

    def located(name: str) -> str:
        if not name.startswith(_CORPUS):
            return name
        if corpus is None:
            raise EdgelidError(f"{path} reads {name}. Give the corpus's folder with --corpus.")
        found = corpus.absolute() / name.removeprefix(_CORPUS).lstrip("/")
        if not found.exists():
            raise EdgelidError(f"{path} reads {found}, which does not exist. Check --corpus.")
        return str(found)

    recipe = read_settings(path, Recipe)
    for entry in recipe.data:
        entry.clips = located(entry.clips)
    for stage in recipe.stages:
        stage.fit.clips = tuple(map(located, stage.fit.clips))
    channel = recipe.channel
    sounds = channel.noises, channel.recordings, channel.music
    channel.noises, channel.recordings, channel.music = map(located, sounds)
    return recipe
