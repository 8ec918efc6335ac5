"""The form in which points meet diagonal Gaussians."""

import numpy as np


def with_moments(points: np.ndarray) -> np.ndarray:
    """Each point as (1, x, x²). A log-density is linear in that, and its sums give an estimate."""
    return np.hstack([np.ones_like(points[:, :1]), points, points**2])
