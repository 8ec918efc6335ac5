"""One channel of live audio, as an ordered flow of events."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from numpy.typing import ArrayLike

from edgelid.audio.samples import to_mono
from edgelid.decision import Decision
from edgelid.engine.policy import Policy
from edgelid.engine.speech_finder import SpeechFinder
from edgelid.engine.transmission import Judging, Transmission
from edgelid.model.stage_graph import Model
from edgelid.plugin.segmenter import Speech
from edgelid.plugin.stream_events import Decided, Heard, Opened, StreamEvent


@dataclass(frozen=True)
class StreamOptions:
    provisional: bool = True
    explain: bool = False
    audio: bool = False
    """Whether to give `Heard` events."""
    start_s: float = 0.0
    """The time of the first sample."""
    numbers: Iterator[int] = field(default_factory=lambda: itertools.count(1))
    on_error: Callable[[Exception], None] | None = None
    """With this, a stage that raises makes that one transmission `uncertain`."""


class Stream:
    """Each transmission opens, gives its audio and provisional decisions, then one final."""

    def __init__(self, model: Model, policy: Policy, rate_hz: int, options: StreamOptions) -> None:
        self._options = options
        self._judging = Judging(
            model, policy, options.provisional, options.explain, options.on_error
        )
        self._finder = SpeechFinder(model, rate_hz, keep_original=options.audio)
        self._rate_hz = model.spec.rate_hz
        self._open: Transmission | None = None

    @property
    def is_idle(self) -> bool:
        """Whether no transmission is open."""
        return self._open is None

    def push(self, samples: ArrayLike, carrier: bool | None = None) -> list[StreamEvent]:
        """Take the next samples. `carrier` is the radio's squelch or PTT, if that is known."""
        return list(self._events(self._finder.feed(to_mono(samples), carrier)))

    def finish(self) -> list[StreamEvent]:
        """End the open transmission, if any."""
        return [*self._events(self._finder.flush()), *self._end()]

    def feed(self, samples: ArrayLike, carrier: bool | None = None) -> list[Decision]:
        """As `push`, with only the decisions."""
        return _decisions(self.push(samples, carrier))

    def close(self) -> list[Decision]:
        """As `finish`, with only the decisions."""
        return _decisions(self.finish())

    def abandon(self) -> list[StreamEvent]:
        """End the open transmission as `uncertain`, for when `finish` has raised."""
        if self._open:
            self._open.give_up()
        return list(self._end())

    def _events(self, pieces: Iterable[Speech]) -> Iterator[StreamEvent]:
        for piece in pieces:
            yield from self._take(piece)
            if piece.is_last:
                yield from self._end()

    def _take(self, piece: Speech) -> Iterator[StreamEvent]:
        taken = 0
        while taken < len(piece.samples):
            start_sample = piece.start_sample + taken
            if self._open is None:
                start_s = self._options.start_s + start_sample / self._rate_hz
                self._open = Transmission(next(self._options.numbers), start_s, self._judging)
                yield Opened(self._open.number, start_s)
            transmission = self._open
            part = piece.samples[taken : taken + transmission.samples_to_checkpoint]
            taken += len(part)
            if self._options.audio:
                yield Heard(transmission.number, self._finder.original(part, start_sample))
            transmission.add(part)
            if transmission.is_full:
                yield from self._end()
            elif not transmission.samples_to_checkpoint:
                yield Decided(transmission.number, transmission.decide(final=False))

    def _end(self) -> Iterator[Decided]:
        transmission, self._open = self._open, None
        if transmission:
            yield Decided(transmission.number, transmission.decide(final=True))


def _decisions(events: Iterable[StreamEvent]) -> list[Decision]:
    return [event.decision for event in events if isinstance(event, Decided)]
