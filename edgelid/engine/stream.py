"""One channel of live audio, as an ordered flow of events."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from numpy.typing import ArrayLike

from edgelid.audio.samples import to_mono
from edgelid.decision import Decision
from edgelid.engine.follower import Follower
from edgelid.engine.judging import Judging
from edgelid.engine.policy import Policy
from edgelid.engine.speech_finder import SpeechFinder
from edgelid.model.stage_graph import Model
from edgelid.plugin.stream_events import Decided, StreamEvent


@dataclass(frozen=True)
class StreamOptions:
    provisional: bool = True
    explain: bool = False
    audio: bool = False
    """Whether to give `Heard` events."""
    eager: bool = False
    """Whether to decide often until the language is sure, at some cost in CPU."""
    start_s: float = 0.0
    """The time of the first sample."""
    numbers: Iterator[int] = field(default_factory=lambda: itertools.count(1))
    on_error: Callable[[Exception], None] | None = None
    """With this, a stage that raises makes that one transmission `uncertain`."""


class Stream:
    """Each transmission opens, gives its audio and provisional decisions, then one final."""

    def __init__(self, model: Model, policy: Policy, rate_hz: int, options: StreamOptions) -> None:
        judging = Judging(
            model,
            policy,
            options.provisional,
            options.explain,
            options.on_error,
            eager=options.eager,
        )
        self._gives_audio = options.audio
        self._finder = SpeechFinder(model, rate_hz, keep_original=options.audio)
        original = self._finder.original if options.audio else None
        self._follower = Follower(judging, options.numbers, options.start_s, original)

    @property
    def is_idle(self) -> bool:
        """Whether no transmission is open."""
        return self._follower.open is None

    def push(self, samples: ArrayLike, carrier: bool | None = None) -> list[StreamEvent]:
        """Take the next samples. `carrier` is the radio's squelch or PTT, if that is known."""
        # Small packets cost more to pass on than to hear, so they wait for the next checkpoint.
        waiting = None if self._gives_audio else self._follower.open
        wanted = waiting.samples_to_checkpoint if waiting else 0
        speech = self._finder.feed(to_mono(samples), carrier, wanted)
        return list(self._follower.follow(speech)) if speech else []

    def finish(self) -> list[StreamEvent]:
        """End the open transmission, if any."""
        return [*self._follower.follow(self._finder.flush()), *self._follower.end()]

    def feed(self, samples: ArrayLike, carrier: bool | None = None) -> list[Decision]:
        """As `push`, with only the decisions."""
        return _decisions(self.push(samples, carrier))

    def close(self) -> list[Decision]:
        """As `finish`, with only the decisions."""
        return _decisions(self.finish())

    def abandon(self) -> list[StreamEvent]:
        """End the open transmission as `uncertain`, for when `finish` has raised."""
        if self._follower.open:
            self._follower.open.give_up()
        return list(self._follower.end())


def _decisions(events: Iterable[StreamEvent]) -> list[Decision]:
    return [event.decision for event in events if isinstance(event, Decided)]
