"""A config's model, sources and sinks, built and checked but not yet opened."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from msgspec.structs import fields, replace

from edgelid.decision import OTHER
from edgelid.engine.engine import Engine
from edgelid.errors import EdgelidError
from edgelid.host import PluginHost
from edgelid.live.config import ChannelConfig, Config, EndpointConfig, SourceConfig
from edgelid.model.stage_graph import Model
from edgelid.plugin.endpoints import Sink, Source

Entry = TypeVar("Entry", bound=EndpointConfig)


@dataclass(frozen=True)
class Input:
    source: Source
    channels: dict[int, ChannelConfig]
    """By the number that the source gives them."""


class Setup:
    def __init__(
        self, config: Config, host: PluginHost | None = None, realtime: bool = False
    ) -> None:
        self._host = host = host or PluginHost(config.allowed_plugins)
        self.config = config
        self.inputs = {
            name: _build_input(name, source, host, realtime)
            for name, source in _by_name(config.sources).items()
        }
        self.sinks: dict[str, Sink] = {
            name: sink.build("sink", host) for name, sink in _by_name(config.sinks).items()
        }
        self.channels = [c for each in self.inputs.values() for c in each.channels.values()]
        [(name, uses)] = Counter(channel.name for channel in self.channels).most_common(1)
        if uses > 1:
            raise EdgelidError(f"{uses} channels are named {name!r}. Give each its own name.")

    @cached_property
    def model(self) -> Model:
        return Model.load(self.config.model, self._host)

    @cached_property
    def engines(self) -> dict[str, Engine]:
        """By channel name. All share the model's stages."""
        return {channel.name: self._engine_for(channel) for channel in self.channels}

    @property
    def languages(self) -> tuple[str, ...]:
        """Those that any channel may answer, in the model's order."""
        on_offer = {name for each in self.engines.values() for name in each.policy.answers}
        return tuple(name for name in self.model.spec.languages if name in on_offer - {OTHER})

    def _engine_for(self, channel: ChannelConfig) -> Engine:
        site, model, confidence = self.config, self.model, channel.min_confidence
        if (max_pause_s := channel.max_pause_s or site.max_pause_s) is not None:
            model = model.with_segmenter_settings(max_pause_s=max_pause_s)
        return Engine(
            model,
            channel.languages or site.languages,
            (site.priors or {}) | (channel.priors or {}),
            min_confidence=site.min_confidence if confidence is None else confidence,
        )


def _by_name(entries: Sequence[Entry]) -> dict[str, Entry]:
    """`mic`, `rtp`, `rtp2`."""
    named, uses = {}, Counter[str]()
    for entry in entries:
        plugin = entry.plugin_name.rpartition("/")[2]
        uses[plugin] += 1
        named[plugin if uses[plugin] == 1 else f"{plugin}{uses[plugin]}"] = entry
    return named


def _mixes_by_default(config: SourceConfig, host: PluginHost) -> bool:
    settings = fields(host.find("source", config.plugin_name).factory.Settings)
    return any(each.name == "channels" and each.default is None for each in settings)


def _build_input(name: str, config: SourceConfig, host: PluginHost, realtime: bool) -> Input:
    channels = {each.number or place: each for place, each in enumerate(config.channels, 1)}
    if len(channels) < len(config.channels):
        raise EdgelidError(f"Two channels of {config.plugin} have the same number. Change one.")
    is_numbered = len(channels) > 1 or any(each.number for each in config.channels)
    is_split = is_numbered or (bool(channels) and _mixes_by_default(config, host))
    defaults = {"channels": max(channels)} if is_split else {}
    source = config.build("source", host, realtime=realtime, **defaults)
    count = getattr(source.settings, "channels", None) or 1
    if max(channels, default=1) > count:
        raise EdgelidError(
            f"{config.plugin} has no channel {max(channels)}, only {count}. Correct its channels."
        )
    numbers = range(1, count + 1)
    unnamed = {n: ChannelConfig(name if count == 1 else f"{name}-{n}") for n in numbers}
    channels = channels or unnamed
    for number, channel in channels.items():
        if channel.max_flat_s is None:
            channels[number] = replace(channel, max_flat_s=source.max_flat_s)
    return Input(source, channels)
