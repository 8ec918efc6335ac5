"""Unigram, bigram and trigram distributions from trigram counts.

The last three axes of every array are the two tokens before and the token itself. A lower order
has length 1 on the axes that it ignores.
"""

from collections.abc import Callable
from typing import Literal

import numpy as np

Smoothing = Literal["none", "katz", "kneser-ney"]
ORDER_NAMES = ("unigram", "bigram", "trigram")

_TRUSTED_COUNT = 5  # Katz leaves counts above this as they are
_USUAL_DISCOUNT = 0.75


def counts_by_order(trigrams: np.ndarray) -> list[np.ndarray]:
    bigrams = trigrams.sum(axis=-3, keepdims=True)
    return [bigrams.sum(axis=-2, keepdims=True), bigrams, trigrams]


def distributions(trigrams: np.ndarray, smoothing: Smoothing) -> list[np.ndarray]:
    """P(token | history) for each order. Unsmoothed, a history never seen gives all zeros."""
    unigrams, bigrams, _ = counts_by_order(trigrams)
    unigram = _relative(unigrams + 1)
    if smoothing == "none":
        return [unigram, _relative(bigrams), _relative(trigrams)]
    if smoothing == "katz":
        bigram = _backed_off(bigrams, _good_turing, unigram)
        return [unigram, bigram, _backed_off(trigrams, _good_turing, bigram)]
    # Kneser and Ney back off to how many histories a token follows, not to how often it occurs.
    novel_unigram = _relative(_predecessors(bigrams, axis=-2) + 1)
    novel_bigram = _backed_off(_predecessors(trigrams, axis=-3), _absolute, novel_unigram)
    return [
        unigram,
        _backed_off(bigrams, _absolute, novel_unigram),
        _backed_off(trigrams, _absolute, novel_bigram),
    ]


def _relative(counts: np.ndarray) -> np.ndarray:
    return counts / counts.sum(axis=-1, keepdims=True).clip(1)


def _predecessors(counts: np.ndarray, axis: int) -> np.ndarray:
    return (counts > 0).sum(axis=axis, keepdims=True, dtype=counts.dtype)


def _backed_off(
    counts: np.ndarray, discount: Callable[[np.ndarray], np.ndarray], lower: np.ndarray
) -> np.ndarray:
    """Seen tokens keep their discounted share. Unseen ones split the rest as `lower` would."""
    models = counts.reshape(-1, *counts.shape[-3:])
    kept = np.array([discount(model) for model in models], counts.dtype).reshape(counts.shape)
    # Where nothing was discounted, as after a history with only trusted counts, keep some back.
    spare = (counts - kept).sum(axis=-1, keepdims=True)
    spare[spare == 0] = _USUAL_DISCOUNT
    unseen = np.where(counts == 0, lower, 0)
    shares = kept + spare * unseen / unseen.sum(axis=-1, keepdims=True).clip(1e-30)
    return shares / shares.sum(axis=-1, keepdims=True)


def _absolute(counts: np.ndarray) -> np.ndarray:
    once, twice = np.count_nonzero(counts == 1), np.count_nonzero(counts == 2)
    return (counts - (once / (once + 2 * twice) if once and twice else _USUAL_DISCOUNT)).clip(0)


def _good_turing(counts: np.ndarray) -> np.ndarray:
    """Katz's discounts, or an absolute one where the counts of counts are too thin for that."""
    rare = np.arange(1, _TRUSTED_COUNT + 2)
    mass = rare * np.array([np.count_nonzero(counts == count) for count in rare])
    with np.errstate(divide="ignore", invalid="ignore"):
        trusted = mass[-1] / mass[0]
        ratios = (mass[1:] / mass[:-1] - trusted) / (1 - trusted)
    ratios = np.where((ratios > 0) & (ratios < 1), ratios, 1 - _USUAL_DISCOUNT / rare[:-1])
    return counts * np.array([0, *ratios, 1])[counts.clip(max=rare[-1]).astype(int)]
