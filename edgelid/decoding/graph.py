"""A state graph, general enough for phone loops, word loops and forced alignment."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

NO_LABEL = -1
_JUNCTION = -1


@dataclass(frozen=True)
class StateGraph:
    """Emitting states come first and take a frame each. Junctions follow, and take none."""

    columns: NDArray[np.int32]
    """The emission column of each emitting state."""
    labels: NDArray[np.int32]
    """For every state, the token that a path gains by entering it, or `NO_LABEL`."""
    sources: NDArray[np.int32]
    targets: NDArray[np.int32]
    """Arcs are sorted by target."""
    weights: NDArray[np.float32]
    starts: NDArray[np.int32]
    ends: NDArray[np.int32]
    """One search is made for each end, all in the same pass."""


class GraphBuilder:
    def __init__(self) -> None:
        self._columns: list[int] = []
        self._labels: list[int] = []
        self._arcs: dict[tuple[int, int], float] = {}

    def add_state(self, column: int, stay_weight: float = 0.0) -> int:
        """Add an emitting state with a self-loop. Consecutive states decode fastest in a chain."""
        self._columns.append(column)
        self._labels.append(NO_LABEL)
        state = len(self._columns) - 1
        if column != _JUNCTION:
            self.add_arc(state, state, stay_weight)
        return state

    def add_junction(self) -> int:
        """Add a state that takes no frame. It cannot lead straight to another junction."""
        return self.add_state(_JUNCTION)

    def add_arc(self, source: int, target: int, weight: float = 0.0) -> None:
        if self._columns[source] == self._columns[target] == _JUNCTION:
            raise ValueError("an arc cannot join two junctions")
        self._arcs[source, target] = max(weight, self._arcs.get((source, target), -np.inf))

    def label(self, state: int, token: int) -> None:
        self._labels[state] = token

    def build(self, starts: list[int], ends: list[int]) -> StateGraph:
        columns = np.array(self._columns, np.int32)
        order = np.argsort(columns == _JUNCTION, kind="stable")
        renumbered = np.argsort(order).astype(np.int32)
        sources, targets = renumbered[np.array(list(self._arcs)).T]
        by_target = np.argsort(targets, kind="stable")
        return StateGraph(
            columns=columns[columns != _JUNCTION],
            labels=np.array(self._labels, np.int32)[order],
            sources=sources[by_target],
            targets=targets[by_target],
            weights=np.array(list(self._arcs.values()), np.float32)[by_target],
            starts=renumbered[starts],
            ends=renumbered[ends],
        )
