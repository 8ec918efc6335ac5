"""The plugin kinds at the two ends of the engine."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator

from edgelid.plugin.base import Plugin
from edgelid.plugin.chunk import Chunk, Delivery
from edgelid.plugin.events import Backlog, Event
from edgelid.plugin.idle import IDLE_SLACK_S, IdleGate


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
    """For how long audio may now wait, since all is idle. It is renewed at each None."""
    longest_pause_s = 0.0
    """The longest pause within a transmission on any of its channels. The engine sets it."""

    @abstractmethod
    def chunks(self) -> Iterator[Chunk | None]:
        """A live source that hears nothing yields None about once a second, or counts as hung."""

    def deliveries(self, channels: Collection[int]) -> Iterator[list[Delivery]]:
        """What is due to the engine, on the given channels, after each step of `chunks`."""
        gates = {number: IdleGate(self.longest_pause_s) for number in channels}

        def all_held() -> list[Delivery]:
            return [delivery for gate in gates.values() for delivery in gate.release()]

        try:
            for chunk in self.chunks():
                if chunk is None:
                    self.slack_s = IDLE_SLACK_S * all(gate.is_idle for gate in gates.values())
                yield gates[chunk.channel].admit(chunk) if chunk and chunk.channel in gates else []
        except Exception:
            if held := all_held():
                yield held
            raise
        yield all_held()


class Sink(Endpoint, ABC):
    wants_audio = False
    """Whether finals should carry their audio."""
    wants_levels = True
    wants_live_audio = False
    """Whether to get `Live` events."""

    @abstractmethod
    def send(self, event: Event) -> None: ...

    def poll(self) -> None:
        """Called at least every 0.1 s while there is nothing to send."""

    def backlog(self) -> Backlog:
        """For a sink that delivers in the background. It is asked about ten times a second."""
        return Backlog()
