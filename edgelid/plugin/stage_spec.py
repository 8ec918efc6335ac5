"""A stage's entry in a recipe or a bundle."""

from typing import Annotated, Any, Literal

from msgspec import Meta, field

from edgelid.plugin.settings import Settings

AUDIO = "audio"
"""The input that a front-end names."""


class StageSpec(Settings):
    name: Annotated[str, Meta(pattern=r"^[\w-]+$")]
    kind: Literal["frontend", "recognizer", "scorer", "classifier"]
    plugin: str
    inputs: Annotated[tuple[str, ...], Meta(min_length=1)]
    settings: dict[str, Any] = field(default_factory=dict)
    languages: tuple[str, ...] = ()
    """Those that it was fitted for, if the model has gained others since."""
