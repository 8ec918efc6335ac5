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
    """The source must not change its samples afterwards."""
    channel: int = 1
    """Which of the source's channels, counted from 1."""
    carrier: bool | None = None
    """The radio's squelch or PTT, if the source knows it."""
    loss: str | None = None
    """Why audio is missing just before this chunk, if any is: `input overflow`."""


class Endpoint(Plugin):
    """Runs in a thread of its own. After a fault it is closed and opened again."""

    @classmethod
    def devices(cls) -> dict[str, str]:
        """What `edgelid devices` lists: a description for each possible argument."""
        return {}

    def open(self) -> None:
        """Take hold of the device, or raise `EdgelidError`."""

    def close(self) -> None:
        """Let go of it. This follows every `open`, even one that raised."""


class Source(Endpoint, ABC):
    """A source with several channels has a setting named `channels`, for how many."""

    live = True
    """False if it delivers as fast as it is asked to, not as time passes."""
    finite = False
    """True if it reads through something once, so that a fault ends it and it can wait."""
    max_flat_s = 0.0
    """Digital silence for longer than this means that the input is dead. 0 is never."""
    slack_s = 0.0
    """The engine sets this at each None: for how long audio may now wait, since all is idle."""

    @abstractmethod
    def chunks(self) -> Iterator[Chunk | None]:
        """A live source that hears nothing yields None about once a second, or counts as hung."""


class Sink(Endpoint, ABC):
    wants_audio = False
    """Whether finals should carry their audio."""
    wants_levels = True

    @abstractmethod
    def send(self, event: Event) -> None: ...

    def poll(self) -> None:
        """Called at least every 0.1 s while there is nothing to send."""
