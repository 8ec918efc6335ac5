"""Turns the speech that was found into transmissions, and ends one where its language changes."""

from collections.abc import Callable, Generator, Iterable, Iterator

from edgelid.audio.samples import Audio, Samples
from edgelid.engine.judging import Judging
from edgelid.engine.transmission import Transmission
from edgelid.plugin.segmenter import Speech
from edgelid.plugin.stream_events import Decided, Heard, Opened, StreamEvent

Original = Callable[[Samples, int], Audio]
"""From some speech and its start, the audio as the caller gave it."""


class Follower:
    def __init__(
        self,
        judging: Judging,
        numbers: Iterator[int],
        start_s: float = 0.0,
        original: Original | None = None,
    ) -> None:
        """Without `original`, there are no `Heard` events."""
        self._judging = judging
        self._numbers = numbers
        self._start_s = start_s
        self._original = original
        self._position = 0
        """Of the end of the speech so far."""
        self.open: Transmission | None = None

    def follow(self, pieces: Iterable[Speech]) -> Iterator[StreamEvent]:
        for piece in pieces:
            yield from self._take(piece)
            if piece.is_last:
                yield from self.end()

    def end(self) -> Iterator[StreamEvent]:
        yield from self._split(is_last=True)
        yield from self._final()

    def _take(self, piece: Speech) -> Iterator[StreamEvent]:
        taken = 0
        while taken < len(piece.samples):
            self._position = piece.start_sample + taken
            transmission = self.open or (yield from self._opened())
            part = piece.samples[taken : taken + transmission.samples_to_checkpoint]
            taken += len(part)
            yield from self._add(transmission, part)
            if not transmission.samples_to_checkpoint:
                yield from self._checkpoint()

    def _checkpoint(self) -> Iterator[StreamEvent]:
        yield from self._split(is_last=False)
        assert self.open
        if self.open.is_full:
            yield from self.end()
        elif decision := self.open.provisional():
            yield Decided(self.open.number, decision)

    def _split(self, is_last: bool) -> Iterator[StreamEvent]:
        while self.open and (rest := self.open.split(is_last)) is not None:
            yield from self._final()
            self._position -= len(rest)
            yield from self._add((yield from self._opened()), rest)

    def _opened(self) -> Generator[Opened, None, Transmission]:
        start_s = self._start_s + self._position / self._judging.model.spec.rate_hz
        self.open = Transmission(next(self._numbers), start_s, self._judging)
        yield Opened(self.open.number, start_s)
        return self.open

    def _add(self, transmission: Transmission, samples: Samples) -> Iterator[Heard]:
        if self._original:
            yield Heard(transmission.number, self._original(samples, self._position))
        self._position += len(samples)
        transmission.add(samples)

    def _final(self) -> Iterator[Decided]:
        transmission, self.open = self.open, None
        if transmission:
            yield Decided(transmission.number, transmission.final())
