"""An endless supply of batches, each of items of similar length."""

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from torch.utils.data import DataLoader, Dataset

from edgelid_plugins.recognizers.neural.settings import STRIDE
from edgelid_plugins.recognizers.neural.training.items import NO_TARGET, Item, ItemMaker

_POOL_CLIPS = 1200
_POOLS_PER_ROUND = 3
# Few distinct lengths, since the math library compiles a kernel for each.
_LENGTH_STEP_FRAMES = 8 * STRIDE


class Batch(NamedTuple):
    features: np.ndarray
    teacher_rows: np.ndarray
    languages: np.ndarray
    native_rows: np.ndarray
    phones: dict[int, list[int]]
    """By row, for the rows whose phones are known."""


class Batches(Dataset[list[Batch]]):
    """Indexed by pool. A pool depends only on its number, so any process can make it."""

    def __init__(self, maker: ItemMaker, batch_s: float, seed: Sequence[int]) -> None:
        self._maker = maker
        self._batch_frames = batch_s * 100
        self._seed = seed

    def endless(self, workers: int) -> Iterator[Batch]:
        """Each batch comes twice, since degrading audio costs half as much as learning from it."""
        pools = iter(
            DataLoader(
                self,
                batch_size=None,
                sampler=itertools.count(),
                num_workers=workers,
                prefetch_factor=_POOLS_PER_ROUND if workers else None,
                collate_fn=list,
                multiprocessing_context="fork" if workers else None,
            )
        )
        while True:
            yield from 2 * [b for pool in itertools.islice(pools, _POOLS_PER_ROUND) for b in pool]

    def __getitem__(self, number: int) -> list[Batch]:
        rng = np.random.default_rng([*self._seed, number])
        groups: list[list[Item]] = []
        for item in sorted(self._maker.draw(_POOL_CLIPS, rng), key=lambda i: -len(i.features)):
            if not groups or len(groups[-1]) * len(groups[-1][0].features) >= self._batch_frames:
                groups.append([])
            groups[-1].append(item)
        return [_stack(groups[index], rng) for index in rng.permutation(len(groups))]


def _stack(items: Sequence[Item], rng: np.random.Generator) -> Batch:
    length = -(-len(items[0].features) // _LENGTH_STEP_FRAMES) * _LENGTH_STEP_FRAMES
    teacher_rows, languages = np.full((2, len(items), length // STRIDE), NO_TARGET)
    for row, item in enumerate(items):
        teacher_rows[row, : len(item.teacher_rows)] = item.teacher_rows
        languages[row, : len(item.languages)] = item.languages
    return Batch(
        np.stack([_padded(item.features, length, rng) for item in items], dtype=np.float16),
        teacher_rows,
        languages,
        np.array([item.native_row for item in items]),
        {row: item.phones for row, item in enumerate(items) if item.phones is not None},
    )


def _padded(features: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
    """Pad with the clip's own quietest frames."""
    quietest = np.argsort(features.mean(axis=1))[:10]
    return np.concatenate([features, features[rng.choice(quietest, length - len(features))]])
