"""What to listen to and where to send it: a site's config file, or the same from options."""

import re
from typing import Annotated, Any

from msgspec import Meta
from msgspec.structs import fields

from edgelid.errors import EdgelidError, suggest
from edgelid.host import PluginHost
from edgelid.model.shipped import DEFAULT_MODEL
from edgelid.plugin.settings import Settings, home_of

Seconds = Annotated[float, Meta(ge=0)]
Confidence = Annotated[float, Meta(ge=0, le=1)]
Pause = Annotated[float, Meta(gt=0)]


class ChannelConfig(Settings):
    name: Annotated[str, Meta(min_length=1, max_length=24)]
    number: Annotated[int, Meta(ge=1)] | None = None
    """Which of the source's channels. By default, its place in the list."""
    languages: list[str] | None = None
    priors: dict[str, float] | None = None
    """For the classes named. The site's hold for the rest."""
    min_confidence: Confidence | None = None
    max_pause_s: Pause | None = None
    max_flat_s: Seconds | None = None
    """Deaf after this much digital silence. 0 is never. By default, as the source says."""
    max_quiet_s: Seconds = 0.0
    """Deaf after this long with no transmission. 0 is never."""


class EndpointConfig(Settings):
    plugin: str
    """A spec: `plugin` or `plugin:argument`, then any `,setting=value`."""
    settings: dict[str, Any] = {}  # noqa: RUF012 (msgspec copies it)

    @property
    def plugin_name(self) -> str:
        return re.split("[:,]", self.plugin)[0]

    def build(self, kind: str, host: PluginHost, **defaults: Any) -> Any:
        """`defaults` apply to the plugins that have such settings."""
        name = self.plugin_name
        settings = fields(host.find(kind, name).factory.Settings)
        known = tuple(setting.name for setting in settings)
        values = {key: value for key, value in defaults.items() if key in known}
        values |= self._settings_in_spec(known) | self.settings
        for key in self.settings:
            if key not in known:
                raise self._unknown(key, known)
        if known and settings[0].required and not self.settings and known[0] not in values:
            raise EdgelidError(f"{name} needs its {known[0]}. Write {name}:{known[0].upper()}.")
        return host.build(kind, name, values)

    def _settings_in_spec(self, known: tuple[str, ...]) -> dict[str, str]:
        values, rest = {}, self.plugin
        while option := re.fullmatch(r"(.*),(\w+)=([^,]*)", rest):
            if option[2] not in known:
                # Anything that looks like a file's name is left as a part of the argument.
                if re.search(r"/|\.[A-Za-z]", option[3]):
                    break
                raise self._unknown(option[2], known)
            rest, values[option[2]] = option[1], option[3]
        if argument := rest[len(self.plugin_name) + 1 :]:
            if not known:
                raise EdgelidError(f"{self.plugin_name} takes no argument. Remove {argument!r}.")
            values[known[0]] = argument
        return values

    def _unknown(self, key: str, known: tuple[str, ...]) -> EdgelidError:
        # Not the whole spec, into which someone may have typed a password.
        name = self.plugin_name
        if home := home_of(key, Config):
            return EdgelidError(
                f"{key!r} is no setting of {name}. In a site's config file, it belongs {home}."
            )
        return EdgelidError(f"{name}: unknown setting {key!r}. {suggest(key, known)}")


class SourceConfig(EndpointConfig):
    channels: list[ChannelConfig] = []  # noqa: RUF012


class Config(Settings):
    model: str = DEFAULT_MODEL
    languages: list[str] | None = None
    priors: dict[str, float] | None = None
    min_confidence: Confidence | None = None
    """Below this, the status is `uncertain`. By default, the model's."""
    max_pause_s: Pause | None = None
    """A longer pause ends a transmission. By default, the model's."""
    allowed_plugins: list[str] | None = None
    """The packages whose plugins may load, beside the built-in ones. By default, all."""
    hang_s: Annotated[float, Meta(gt=0)] = 20.0
    """A call into a plugin that takes longer than this has hung."""
    queued_finals: Annotated[int, Meta(ge=1)] = 1000
    """How many finals wait for each sink during an outage."""
    sources: Annotated[tuple[SourceConfig, ...], Meta(min_length=1)] = (SourceConfig("mic"),)
    sinks: Annotated[tuple[EndpointConfig, ...], Meta(min_length=1)] = (EndpointConfig("terminal"),)
