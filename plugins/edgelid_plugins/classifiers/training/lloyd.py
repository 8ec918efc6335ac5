"""Divides points into clusters by splitting one at a time, with Lloyd's algorithm after each."""

import numpy as np

_SPLIT_DEVIATIONS = 0.2
_MAX_STEPS = 100


def lloyd_clusters(points: np.ndarray, size: int, min_points: int) -> np.ndarray | None:
    """Each point's cluster, or None if `size` clusters of `min_points` cannot be found."""
    points = points / points.std(axis=0).clip(1e-9)
    owners: np.ndarray | None = np.zeros(len(points), int)
    for _ in range(size - 1):
        if owners is not None:
            owners = _split(points, owners, min_points)
    return owners


def _split(points: np.ndarray, owners: np.ndarray, min_points: int) -> np.ndarray | None:
    """Split the most scattered cluster that leaves none too small."""
    clusters = [points[owners == number] for number in range(owners.max() + 1)]
    for number in np.argsort([-len(own) * own.var(axis=0).sum() for own in clusters]):
        centres = np.array([own.mean(axis=0) for own in (*clusters, clusters[number])])
        centres[[number, -1]] += np.outer([-1, 1], _SPLIT_DEVIATIONS * clusters[number].std(axis=0))
        split = _settled(points, centres)
        if np.bincount(split, minlength=len(centres)).min() >= min_points:
            return split
    return None


def _settled(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    for _ in range(_MAX_STEPS):
        owners = ((points[:, None] - centres) ** 2).sum(axis=-1).argmin(axis=1)
        members = np.eye(len(centres))[:, owners]
        centres, earlier = members @ points / members.sum(axis=1, keepdims=True).clip(1), centres
        if np.array_equal(centres, earlier):
            break
    return owners
