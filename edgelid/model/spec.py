"""The description of a model, as both a recipe and a bundle give it."""

from typing import Annotated, Any

from msgspec import Meta, field

from edgelid.audio.samples import MAX_RATE_HZ, MIN_RATE_HZ
from edgelid.plugin.settings import Settings
from edgelid.plugin.stage_spec import AUDIO, StageSpec


class SegmenterSpec(Settings):
    plugin: str
    settings: dict[str, Any] = field(default_factory=dict)


class ModelSpec(Settings, kw_only=True):
    languages: Annotated[tuple[str, ...], Meta(min_length=2)]
    rate_hz: Annotated[int, Meta(ge=MIN_RATE_HZ, le=MAX_RATE_HZ)]
    min_confidence: Annotated[float, Meta(ge=0, le=1)] = 0.8
    """Below this, the status is `uncertain`."""
    priors: dict[str, Annotated[float, Meta(gt=0)]] = field(default_factory=dict)
    """Relative weights of the classes, where not 1. A user's priors replace them."""
    neighbours: tuple[tuple[str, ...], ...] = ()
    """Groups of languages so alike that doubt within one is no reason to be `uncertain`."""
    segmenter: SegmenterSpec
    stages: Annotated[tuple[StageSpec, ...], Meta(min_length=1)]

    @property
    def scorers(self) -> list[str]:
        """Those that the last classifier reads, itself or through a classifier that it corrects."""
        wanted = dict.fromkeys(self.stages[-1].inputs)
        for stage in reversed(self.stages):
            if stage.kind == "classifier" and stage.name in wanted:
                del wanted[stage.name]
                wanted |= dict.fromkeys(stage.inputs)
        return list(wanted)

    def model_fields(self) -> dict[str, Any]:
        """Without those that a recipe or a bundle adds."""
        return {name: getattr(self, name) for name in ModelSpec.__struct_fields__}

    def __post_init__(self) -> None:
        if len(set(self.languages)) < len(self.languages):
            raise ValueError("a language is listed twice")
        kinds = {AUDIO: AUDIO}
        for stage in self.stages:
            if stage.name in kinds:
                raise ValueError(f"the stage name {stage.name!r} is taken")
            if unknown := [name for name in stage.inputs if name not in kinds]:
                raise ValueError(
                    f"stage {stage.name!r} needs {unknown[0]!r}, which must come first"
                )
            kinds[stage.name] = stage.kind
        if self.stages[-1].kind != "classifier" or {kinds[n] for n in self.scorers} != {"scorer"}:
            raise ValueError("the last stage must be a classifier whose inputs are scorers")
