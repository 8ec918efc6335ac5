"""The plugin kinds at the two ends of the engine."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from edgelid.audio import Audio
from edgelid.live.events import Event
from edgelid.plugin import Plugin


@dataclass(frozen=True)
class Chunk:
    audio: Audio
    channel: int = 1
    """Which of the source's channels, counted from 1."""
    carrier: bool | None = None
    """The radio's squelch or PTT, if the source knows it."""


class Endpoint(Plugin):
    """Runs in a thread of its own. After a fault it is closed and opened again."""

    @classmethod
    def devices(cls) -> dict[str, str]:
        """What `edgelid devices` lists: a description for each possible argument."""
        return {}

    def open(self) -> None:
        """Take hold of the device, or raise `EdgelidError`."""

    def close(self) -> None:
        """Let go of it."""


class Source(Endpoint, ABC):
    @abstractmethod
    def chunks(self) -> Iterator[Chunk]: ...


class Sink(Endpoint, ABC):
    @abstractmethod
    def send(self, event: Event) -> None: ...
