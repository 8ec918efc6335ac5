"""The options with which `listen` and `doctor` describe a site."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from edgelid.cli.options import languages_option, max_pause_option, min_confidence_option
from edgelid.model.shipped import DEFAULT_MODEL

if TYPE_CHECKING:
    from edgelid.live.config import Config


@dataclass(frozen=True)
class ListenOptions:
    config: Path | None
    sources: tuple[str, ...]
    sinks: tuple[str, ...]
    model: str | None
    languages: list[str] | None
    min_confidence: float | None
    max_pause_s: float | None

    def read(self) -> "Config":
        """The config file, with each option that was given replacing its part."""
        from msgspec.structs import replace

        from edgelid.live.config import Config, EndpointConfig, SourceConfig
        from edgelid.plugin.settings import read_settings

        config = read_settings(self.config, Config) if self.config else Config()
        confidence = self.min_confidence
        return replace(
            config,
            sources=tuple(map(SourceConfig, self.sources)) or config.sources,
            sinks=tuple(map(EndpointConfig, self.sinks)) or config.sinks,
            model=self.model or config.model,
            languages=self.languages or config.languages,
            min_confidence=config.min_confidence if confidence is None else confidence,
            max_pause_s=self.max_pause_s or config.max_pause_s,
        )


def listen_options(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options, and pass them to `command` as one `ListenOptions`."""

    @click.option(
        "--source",
        "sources",
        metavar="SPEC",
        multiple=True,
        help="mic, mic:USB, file:tower.wav, stdin:s16le, rtp:5004 or airband:6001. Repeatable.",
    )
    @click.option(
        "--sink",
        "sinks",
        metavar="SPEC",
        multiple=True,
        help="terminal, jsonl:-, jsonl:FILE, serial:/dev/ttyUSB0, clips:DIR, mqtt:HOST "
        "or wyoming:tcp://HOST:PORT. Repeatable.",
    )
    @click.option("--config", metavar="FILE", type=Path, help="A site's TOML file.")
    @click.option(
        "--model", metavar="NAME|DIR", help=f"The model to use.  [default: {DEFAULT_MODEL}]"
    )
    @languages_option
    @min_confidence_option
    @max_pause_option
    @functools.wraps(command)
    def with_options(**values: Any) -> None:
        own = {field.name: values.pop(field.name) for field in fields(ListenOptions)}
        command(ListenOptions(**own), **values)

    return with_options
