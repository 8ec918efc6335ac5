"""Lays named scores out as one vector."""

from collections.abc import Sequence

import numpy as np

from edgelid.api import Floats, Scores


def differential(values: Floats) -> Floats:
    """Each language's score minus the mean of the others'. The last is implied, so left out."""
    if len(values) == 1:
        return values
    return (values - (values.sum() - values) / (len(values) - 1))[:-1]


def differential_vector(scores: Sequence[Scores]) -> Floats:
    return np.concatenate([differential(v) for scored in scores for v in scored.values.values()])
