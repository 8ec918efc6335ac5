"""Holds each transmission's audio until its language is sure, so that it can be sent on."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from edgelid.audio.samples import Audio
from edgelid.decision import Decision
from edgelid.plugin.stream_events import Decided, Heard, StreamEvent, Withdrawn, own_audio


@dataclass(frozen=True)
class Routed:
    """A transmission's audio follows, from its start."""

    transmission: int
    route: Any
    """What `choose` gave: by default, the language."""


RouterEvent = Routed | Heard | Withdrawn | Decided


@dataclass
class _Held:
    number: int
    heard: list[Audio] = field(default_factory=list)
    route: Any = None

    def send_again(self, route: Any, audio: list[Audio]) -> list[RouterEvent]:
        events: list[RouterEvent] = [] if self.route is None else [Withdrawn(self.number)]
        self.route = route
        if route is not None:
            events += [Routed(self.number, route), *(Heard(self.number, each) for each in audio)]
        return events


class Router:
    """Gives `Routed`, all the audio so far, the rest as it comes, and then the final `Decided`.

    If a sure decision or the final takes another route, or the final ends before what was given,
    `Withdrawn` comes and it starts again. So the audio since the last `Routed` is the final's.
    """

    def __init__(self, choose: Callable[[Decision], Any] = lambda d: d.likeliest) -> None:
        """`choose` names the route, or None for none. Before the final it sees only sure ones."""
        self._choose = choose
        self._held: dict[int, _Held] = {}

    def push(self, events: Iterable[StreamEvent | Withdrawn]) -> list[RouterEvent]:
        return [result for event in events for result in self._take(event)]

    def _take(self, event: StreamEvent | Withdrawn) -> list[RouterEvent]:
        number = event.transmission
        held = self._held.setdefault(number, _Held(number))
        match event:
            case Heard():
                held.heard.append(event.audio)
                return [] if held.route is None else [event]
            case Withdrawn():
                del self._held[number]
                return held.send_again(None, [])
            case Decided(decision=decision) if decision.final:
                del self._held[number]
                return [*self._settle(held, decision), event]
            case Decided(decision=decision) if decision.language:
                if (route := self._choose(decision)) != held.route:
                    return held.send_again(route, held.heard)
        return []

    def _settle(self, held: _Held, final: Decision) -> list[RouterEvent]:
        own = [own_audio(held.heard, final)] if held.heard else []
        route = self._choose(final) if own else None
        stands = route == held.route and _length(own) == _length(held.heard)
        return [] if stands else held.send_again(route, own)


def _length(heard: list[Audio]) -> int:
    return sum(len(piece.samples) for piece in heard)
