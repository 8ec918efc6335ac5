"""How an acoustic model's phones become states, so that decoders need not know its kind."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

from edgelid.decoding.graph import GraphBuilder


@dataclass(frozen=True)
class Chain:
    """States added to a graph, with their way in and their ways out."""

    entry: int
    exit_weights: dict[int, float]

    def lead_to(self, graph: GraphBuilder, target: int, weight: float = 0.0) -> None:
        for state, exit_weight in self.exit_weights.items():
            graph.add_arc(state, target, exit_weight + weight)


class Topology(Protocol):
    @property
    def phones(self) -> Sequence[str]: ...

    def add_phones(self, graph: GraphBuilder, phones: Sequence[str]) -> Chain: ...

    def add_silence(self, graph: GraphBuilder) -> Chain: ...


@dataclass(frozen=True)
class CtcTopology:
    """Column 0 is the blank, and a column for each phone follows."""

    phones: Sequence[str]
    ends_in_blank: bool = True
    """A chain needs no last blank where silence can follow it at no cost."""

    def add_phones(self, graph: GraphBuilder, phones: Sequence[str]) -> Chain:
        columns = [column for phone in phones for column in (self.phones.index(phone) + 1, 0)]
        states = list(map(graph.add_state, columns if self.ends_in_blank else columns[:-1]))
        for earlier, later in pairwise(states):
            graph.add_arc(earlier, later)
        for index in range(len(phones) - 1):
            # Only a blank tells a double phone from a long one.
            if phones[index] != phones[index + 1]:
                graph.add_arc(states[2 * index], states[2 * index + 2])
        return Chain(states[0], dict.fromkeys(states[2 * len(phones) - 2 :], 0.0))

    def add_silence(self, graph: GraphBuilder) -> Chain:
        blank = graph.add_state(0)
        return Chain(blank, {blank: 0.0})
