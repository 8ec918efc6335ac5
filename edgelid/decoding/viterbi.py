"""The one Viterbi search, vectorised over states."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from edgelid.audio.samples import Floats
from edgelid.decoding.beam import Beam
from edgelid.decoding.graph import NO_LABEL, StateGraph

# Nearly all arcs stay, step or skip along a chain. Those are added as shifted slices, which is
# several times faster than gathering them.
_CHAIN_OFFSETS = (0, 1, 2)


@dataclass(frozen=True)
class BestPath:
    score: float
    """Emissions plus arc weights; minus infinity if no path reaches the end."""
    states: list[int]
    """The emitting state of each frame."""
    labels: list[int]


class _Gather:
    """Some of a graph's arcs, grouped by target."""

    def __init__(self, graph: StateGraph, chosen: NDArray[np.bool_]) -> None:
        self._sources = graph.sources[chosen].astype(np.intp)
        self._weights = graph.weights[chosen]
        targets = graph.targets[chosen].astype(np.intp)
        self._firsts = np.flatnonzero(np.diff(targets, prepend=-1))
        self.targets = targets[self._firsts]

    def best(self, scores: Floats) -> Floats:
        candidates = scores.take(self._sources, mode="wrap")  # the fastest mode
        candidates += self._weights
        if len(candidates) == len(self.targets):
            return candidates
        return np.maximum.reduceat(candidates, self._firsts)


class Viterbi:
    """A graph arranged for speed. It keeps no state, so build it once and share it."""

    def __init__(self, graph: StateGraph, beam: float = np.inf) -> None:
        """After each frame, paths more than `beam` below their search's best are dropped."""
        self.graph = graph
        self._beam = Beam(graph, beam) if beam < np.inf else None
        self._columns = graph.columns.astype(np.intp)
        emitting = len(graph.columns)
        offsets = graph.targets - graph.sources
        to_junction = graph.targets >= emitting
        in_chain = ~to_junction & (graph.sources < emitting) & np.isin(offsets, _CHAIN_OFFSETS)
        chain_weights = np.full((len(_CHAIN_OFFSETS), emitting), -np.inf, np.float32)
        chain_weights[offsets[in_chain], graph.targets[in_chain]] = graph.weights[in_chain]
        self._stay = chain_weights[0] if chain_weights[0].any() else None  # CTC stays for free
        self._step, self._skip = chain_weights[1, 1:], chain_weights[2, 2:]
        self._has_skips = np.isfinite(self._skip).any()
        self._jumps = _Gather(graph, ~to_junction & ~in_chain)
        self._junctions = _Gather(graph, to_junction)
        self._first_arcs = np.searchsorted(graph.targets, np.arange(len(graph.labels) + 1))

    def search(self) -> "Search":
        return Search(self)

    def decode(self, log_scores: Floats) -> list[BestPath]:
        """The best path to each of the graph's ends."""
        search = self.search()
        search.feed(log_scores)
        return search.best_paths()

    def best_scores(self, log_scores: Floats) -> list[float]:
        """Only the scores of those paths, which needs neither a lattice nor a trace back."""
        row = np.full(len(self.graph.labels), -np.inf, np.float32)
        self.advance(self.start(), log_scores, itertools.repeat(row))
        return self.at_ends(row)

    def at_ends(self, scores: Floats) -> list[float]:
        return [float(scores[state]) for state in self.last_states(scores)]

    def last_states(self, scores: Floats) -> list[int]:
        """Each end or, where the beam has cut it off, the best state of its search."""
        ends = self.graph.ends.tolist()
        return [self._beam.survivor(scores, end) for end in ends] if self._beam else ends

    def start(self) -> Floats:
        """Every state's score before the first frame."""
        row = np.full(len(self.graph.labels), -np.inf, np.float32)
        row[self.graph.starts] = 0
        return row

    def advance(self, previous: Floats, log_scores: Floats, rows: Iterable[Floats]) -> None:
        """Fill a row for each frame with the scores after it. Unreachable junctions are left."""
        emitting = len(self._columns)
        best = np.empty(emitting, np.float32)
        stepped, skipped = best[1:], best[2:]
        jumps, junctions = self._jumps, self._junctions
        for frame, current in zip(log_scores, rows, strict=False):
            before = previous[:emitting]
            stayed = before if self._stay is None else before + self._stay
            best[0] = stayed[0]
            np.maximum(stayed[1:], np.add(before[:-1], self._step, out=stepped), out=stepped)
            if self._has_skips:
                np.maximum(skipped, before[:-2] + self._skip, out=skipped)
            np.maximum.at(best, jumps.targets, jumps.best(previous))
            np.add(best, frame.take(self._columns, mode="wrap"), out=current[:emitting])
            if self._beam:
                self._beam.prune(current)
            current[junctions.targets] = junctions.best(current)
            previous = current

    def trace_back(self, rows: list[Floats], state: int) -> BestPath:
        """The best path that is in `state` after the last of `rows`."""
        # Finding the best arc again along one path is cheaper than recording it for all states.
        frame, emitting = len(rows) - 1, len(self._columns)
        score = float(rows[-1][state])
        states, labels = [], []
        while frame > 0 and score > -np.inf:
            if state < emitting:
                states.append(state)
                frame -= 1
            source = self._best_source(state, rows[frame])
            if source != state and (label := self.graph.labels.item(state)) != NO_LABEL:
                labels.append(label)
            state = source
        return BestPath(score, states[::-1], labels[::-1])

    def _best_source(self, state: int, scores: Floats) -> int:
        sources, weights = self.graph.sources, self.graph.weights
        first, stop = self._first_arcs.item(state), self._first_arcs.item(state + 1)
        if stop - first > len(_CHAIN_OFFSETS):
            candidates = scores.take(sources[first:stop]) + weights[first:stop]
            return sources.item(first + candidates.argmax())
        # For so few arcs, plain Python is faster than numpy.
        few = [scores.item(sources.item(arc)) + weights.item(arc) for arc in range(first, stop)]
        return sources.item(first + few.index(max(few)))


class Search:
    """One utterance's search, fed in chunks of any size."""

    def __init__(self, viterbi: Viterbi) -> None:
        self._viterbi = viterbi
        self._rows = [viterbi.start()]

    def feed(self, log_scores: Floats) -> None:
        graph = self._viterbi.graph
        lattice = np.empty((len(log_scores), len(graph.labels)), np.float32)
        lattice[:, len(graph.columns) :] = -np.inf
        self._viterbi.advance(self._rows[-1], log_scores, lattice)
        self._rows.extend(lattice)

    def best_paths(self) -> list[BestPath]:
        """The best path so far to each of the graph's ends."""
        last_states = self._viterbi.last_states(self._rows[-1])
        return [self._viterbi.trace_back(self._rows, state) for state in last_states]

    def settle(self, paths: list[BestPath], frames: int) -> list[BestPath]:
        """The first `frames` of each of `paths`. They are forgotten, so later paths start there."""
        rows, self._rows = self._rows[: frames + 1], self._rows[frames:]
        return [
            self._viterbi.trace_back(rows, path.states[frames - 1])
            if frames and path.states
            else BestPath(0.0, [], [])
            for path in paths
        ]
