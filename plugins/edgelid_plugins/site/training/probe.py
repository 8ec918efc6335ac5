"""A linear probe: ridge regression from the scorers' outputs to each class."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

_MIN_DEVIATION = 1e-3
"""Of a scorer's mean deviation, so that a value that all but never moves is not magnified."""


@dataclass(frozen=True)
class Probe:
    centre: np.ndarray
    weights: np.ndarray
    """Shaped (dimensions, classes)."""
    held_out: np.ndarray
    """Each example's likeness to each class, by a probe that was fitted without its part."""


def fit_probe(
    blocks: Sequence[np.ndarray],
    targets: np.ndarray,
    sample_weights: np.ndarray,
    parts: np.ndarray,
    ridge: float,
) -> Probe:
    """`blocks` hold a row for each example, one block for each scorer. `targets` are one-hot."""
    vectors = np.hstack(blocks, dtype=float)
    scales = np.concatenate([_scales(block) for block in blocks])

    def fitted(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        wanted, shares = targets[rows], sample_weights[rows]
        shares = shares / (wanted @ (shares @ wanted))  # every class weighs the same
        shares /= shares.sum()
        centre, roots = shares @ vectors[rows], np.sqrt(shares)[:, None]
        design = roots * (vectors[rows] - centre) / scales
        solution = _ridge(design, roots * (wanted - shares @ wanted), ridge)
        return centre, solution / scales[:, None]

    held_out = np.zeros(targets.shape)
    for is_held in (parts == part for part in np.unique(parts)):
        if not is_held.all():
            centre, weights = fitted(~is_held)
            held_out[is_held] = (vectors[is_held] - centre) @ weights
    return Probe(*fitted(np.ones(len(parts), bool)), held_out)


def _scales(block: np.ndarray) -> np.ndarray:
    """Divided by these, a block has a variance of one in all, however wide it is."""
    deviations = block.std(axis=0)
    return (deviations + _MIN_DEVIATION * deviations.mean() + 1e-9) * np.sqrt(block.shape[1])


def _ridge(design: np.ndarray, targets: np.ndarray, ridge: float) -> np.ndarray:
    """Through whichever of the two equivalent systems is smaller."""
    rows, columns = design.shape
    if rows < columns:
        return design.T @ np.linalg.solve(design @ design.T + ridge * np.eye(rows), targets)
    return np.linalg.solve(design.T @ design + ridge * np.eye(columns), design.T @ targets)
