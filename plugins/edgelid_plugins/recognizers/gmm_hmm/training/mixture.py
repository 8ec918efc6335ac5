"""Mixtures of diagonal Gaussians, grown by splitting and re-estimation."""

from dataclasses import dataclass
from typing import Self

import numpy as np

_SPLIT_DEVIATIONS = 0.2
_EM_STEPS = 3


@dataclass(frozen=True)
class Mixture:
    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    @classmethod
    def from_sums(cls, sums: np.ndarray, min_variance: np.ndarray) -> Self:
        """A Gaussian for each row of summed moments."""
        counts = sums[:, :1].astype(np.float64)
        means, squares = np.hsplit(sums[:, 1:] / counts, 2)
        return cls(counts[:, 0] / counts.sum(), means, (squares - means**2).clip(min_variance))

    @classmethod
    def single(cls, moments: np.ndarray, min_variance: np.ndarray) -> Self:
        return cls.from_sums(moments.sum(axis=0, dtype=np.float64)[None], min_variance)

    def __len__(self) -> int:
        return len(self.weights)

    def linear_form(self) -> np.ndarray:
        """A row per Gaussian, which turns moments into the log of its weight times its density."""
        spread = self.means**2 / self.variances + np.log(2 * np.pi * self.variances)
        constants = np.log(self.weights) - 0.5 * spread.sum(axis=1)
        return np.column_stack([constants, self.means / self.variances, -0.5 / self.variances])

    def split(self, size: int) -> Self:
        """Halve the heaviest Gaussians, each at most once, to come nearer to `size`."""
        chosen = np.argsort(-self.weights, kind="stable")[: max(0, size - len(self))]
        shifts = _SPLIT_DEVIATIONS * np.sqrt(self.variances[chosen])
        weights, means = self.weights.copy(), self.means.copy()
        weights[chosen] /= 2
        means[chosen] -= shifts
        return type(self)(
            np.concatenate([weights, weights[chosen]]),
            np.concatenate([means, self.means[chosen] + shifts]),
            np.concatenate([self.variances, self.variances[chosen]]),
        )

    def grown(
        self, size: int, moments: np.ndarray, min_variance: np.ndarray, min_points: int
    ) -> Self:
        """Split towards `size` Gaussians, with a few steps of EM after each doubling."""
        mixture = self
        for _ in range(max(1, (size - 1).bit_length())):
            mixture = mixture.split(size)
            for _ in range(_EM_STEPS):
                mixture = mixture.reestimated(moments, min_variance, min_points)
        return mixture

    def reestimated(self, moments: np.ndarray, min_variance: np.ndarray, min_points: int) -> Self:
        """One step of EM. Gaussians with too few points are dropped."""
        scores = self.linear_form().astype(moments.dtype) @ moments.T
        densities = np.exp((scores - scores.max(axis=0)).clip(-50))  # smaller floats are slow
        sums = densities / densities.sum(axis=0) @ moments
        return self.from_sums(sums[sums[:, 0] >= min(min_points, sums[:, 0].max())], min_variance)
