"""Beam pruning, for each of a graph's searches apart, so that none can crowd out another."""

import numpy as np
from numpy.typing import NDArray

from edgelid.audio.samples import Floats
from edgelid.decoding.graph import StateGraph


class Beam:
    def __init__(self, graph: StateGraph, width: float) -> None:
        self._width = width
        search_of = _search_of_each_state(graph)[: len(graph.columns)]
        self._spans = {}
        for search, end in enumerate(graph.ends.tolist()):
            states = np.flatnonzero(search_of == search)
            self._spans[end] = slice(states[0], states[-1] + 1)

    def prune(self, scores: Floats) -> None:
        for span in self._spans.values():
            own = scores[span]
            own[own < own.max() - self._width] = -np.inf

    def survivor(self, scores: Floats, end: int) -> int:
        """The end or, if every path to it was pruned, the best state of its search."""
        span = self._spans[end]
        return end if scores[end] > -np.inf else int(span.start + scores[span].argmax())


def _search_of_each_state(graph: StateGraph) -> NDArray[np.intp]:
    search_of = np.full(len(graph.labels), -1)
    search_of[graph.ends] = range(len(graph.ends))
    while (reached := (search_of[graph.sources] < 0) & (search_of[graph.targets] >= 0)).any():
        search_of[graph.sources[reached]] = search_of[graph.targets[reached]]
    return search_of
