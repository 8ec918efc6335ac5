"""Lays named scores out as one vector. Languages are on the last axis, so clips can be stacked."""

from collections.abc import Mapping, Sequence
from typing import Literal

import numpy as np

from edgelid.api import EdgelidError, Floats, Scores, suggest

Layout = Literal["differential", "absolute"]


def differential(values: Floats) -> Floats:
    """Each language's score minus the mean of the others'. The last is implied, so left out."""
    others = values.shape[-1] - 1
    if not others:
        return values
    return (values - (values.sum(axis=-1, keepdims=True) - values) / others)[..., :-1]


def score_vector(scores: Sequence[Scores], layout: Layout) -> Floats:
    parts = [_laid_out(values, layout) for scored in scores for values in scored.values.values()]
    return np.concatenate(parts, axis=-1)


def weight_vector(scores: Sequence[Scores], layout: Layout, weights: Mapping[str, float]) -> Floats:
    """A weight for each place in the vector, by the last part of its score's name; by default 1."""
    kinds = [
        name.rpartition(".")[2]
        for scored in scores
        for name, values in scored.values.items()
        for _ in range(_laid_out(values, layout).shape[-1])
    ]
    if unknown := sorted(set(weights) - set(kinds)):
        remedy = suggest(unknown[0], set(kinds))
        raise EdgelidError(f"There is a weight for {unknown[0]!r}, but no such score. {remedy}")
    return np.array([weights.get(kind, 1) for kind in kinds], np.float32)


def _laid_out(values: Floats, layout: Layout) -> Floats:
    return differential(values) if layout == "differential" else values
