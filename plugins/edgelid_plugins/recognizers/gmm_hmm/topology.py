"""Three-state left-to-right phones, whose states may depend on their neighbours."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from edgelid import api

STATES_PER_PHONE = 3
SILENCE = 0
"""The phone number of silence, and of the context beyond a word's edge."""


class HmmTopology:
    """Staying in a state is as likely as leaving it, so transitions carry no weight."""

    def __init__(self, phones: Sequence[str], columns: np.ndarray) -> None:
        """`columns` is indexed by left phone, phone, right phone and state; phones count from 1.

        A context-independent model has length 1 on both context axes.
        """
        self.phones = phones
        self.columns = np.broadcast_to(columns, _shape(phones))
        self._numbers = {phone: number for number, phone in enumerate(phones, 1)}

    @classmethod
    def untied(cls, phones: Sequence[str]) -> "HmmTopology":
        """Each state of each triphone has a column of its own."""
        return cls(phones, np.arange(np.prod(_shape(phones))).reshape(_shape(phones)))

    def columns_of(self, phones: Sequence[str]) -> list[int]:
        """The states of a word in order, or of silence if there are no phones."""
        numbers = [SILENCE, *([self._numbers[phone] for phone in phones] or [SILENCE]), SILENCE]
        return self.columns[numbers[:-2], numbers[1:-1], numbers[2:]].ravel().tolist()

    def add_phones(self, graph: api.GraphBuilder, phones: Sequence[str]) -> api.Chain:
        states = [graph.add_state(column) for column in self.columns_of(phones)]
        for earlier, later in pairwise(states):
            graph.add_arc(earlier, later)
        return api.Chain(states[0], {states[-1]: 0.0})

    def add_silence(self, graph: api.GraphBuilder) -> api.Chain:
        return self.add_phones(graph, ())


def context_independent_columns(phones: Sequence[str]) -> np.ndarray:
    return np.arange((len(phones) + 1) * STATES_PER_PHONE).reshape(1, -1, 1, STATES_PER_PHONE)


def _shape(phones: Sequence[str]) -> tuple[int, ...]:
    return (*[len(phones) + 1] * 3, STATES_PER_PHONE)
