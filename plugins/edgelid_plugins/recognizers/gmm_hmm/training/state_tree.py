"""Ties the states of triphones by decision trees, so that unseen contexts have a state too."""

import heapq
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from edgelid_plugins.recognizers.gmm_hmm.topology import SILENCE
from edgelid_plugins.recognizers.gmm_hmm.training.mixture import Mixture


@dataclass(frozen=True)
class _Leaf:
    phone: int
    position: int
    neighbours: np.ndarray
    """Shaped (2, phones): which phones may stand on the left, and which on the right."""
    seen: np.ndarray
    """The numbers of the seen triphone states that fall here."""


class StateTrees:
    """A tree for each state of each phone. The split that gains the most likelihood goes first."""

    def __init__(
        self, shape: tuple[int, ...], seen: np.ndarray, sums: np.ndarray, min_variance: np.ndarray
    ) -> None:
        """`sums` are the summed moments of the `seen` columns of an untied topology of `shape`."""
        self._shape = shape
        left, self._phones, right, self._positions = np.unravel_index(seen, shape)
        self._neighbours = np.array([left, right])
        self._sums = sums
        self._min_variance = min_variance
        self._questions = self._phone_classes()

    def columns(self, states: int, min_frames: int) -> np.ndarray:
        """A topology's columns, with as many as `states` tied states of `min_frames` or more."""
        leaves = [
            _Leaf(
                phone,
                position,
                np.ones((2, self._shape[0]), bool),
                np.flatnonzero((self._phones == phone) & (self._positions == position)),
            )
            for phone, position in np.ndindex(self._shape[1], self._shape[3])
        ]
        splits = [(*self._best_split(leaf, min_frames), n) for n, leaf in enumerate(leaves)]
        heapq.heapify(splits)
        while len(leaves) < states and splits[0][0] < np.inf:
            _, side, question, number = heapq.heappop(splits)
            leaves.append(self._narrowed(leaves[number], side, self._questions[question]))
            leaves[number] = self._narrowed(leaves[number], side, ~self._questions[question])
            for n in (number, len(leaves) - 1):
                heapq.heappush(splits, (*self._best_split(leaves[n], min_frames), n))
        columns = np.empty(self._shape, np.int32)
        for number, leaf in enumerate(leaves):
            columns[:, leaf.phone, :, leaf.position][np.ix_(*leaf.neighbours)] = number
        return columns

    def _best_split(self, leaf: _Leaf, min_frames: int) -> tuple[float, int, int]:
        """The likelihood lost (infinite if no split is allowed), the side, and the question."""
        sums = self._sums[leaf.seen]
        total = sums.sum(axis=0)
        yes = self._questions[:, self._neighbours[:, leaf.seen]] @ sums
        allowed = np.minimum(yes[..., 0], total[0] - yes[..., 0]) >= min_frames
        if not allowed.any():
            return np.inf, 0, 0
        losses = (
            self._cost(yes[allowed]) + self._cost(total - yes[allowed]) - self._cost(total[None])
        )
        question, side = np.argwhere(allowed)[losses.argmin()].tolist()
        return float(losses.min()), side, question

    def _narrowed(self, leaf: _Leaf, side: int, phones: np.ndarray) -> _Leaf:
        neighbours = leaf.neighbours.copy()
        neighbours[side] &= phones
        seen = leaf.seen[phones[self._neighbours[side, leaf.seen]]]
        return _Leaf(leaf.phone, leaf.position, neighbours, seen)

    def _phone_classes(self) -> np.ndarray:
        """The questions: each phone, and each set that merging the most alike ones goes through."""
        singles = np.eye(self._shape[1], dtype=bool)
        phone_sums = singles[:, self._phones] @ self._sums
        classes = list(singles)
        unmerged = [singles[phone] for phone in np.unique(self._phones) if phone != SILENCE]
        while len(unmerged) > 1:
            sums = np.array(unmerged) @ phone_sums
            pairs = np.array(list(combinations(range(len(sums)), 2)))
            losses = self._cost(sums[pairs].sum(axis=1)) - self._cost(sums)[pairs].sum(axis=1)
            first, second = pairs[losses.argmin()]
            classes.append(unmerged.pop(second) | unmerged.pop(first))
            unmerged.append(classes[-1])
        return np.array(classes)

    def _cost(self, sums: np.ndarray) -> np.ndarray:
        """Minus the log-likelihood of each row's frames under one Gaussian, up to a constant."""
        variances = Mixture.from_sums(sums, self._min_variance).variances
        return 0.5 * sums[:, 0] * np.log(variances).sum(axis=1)
