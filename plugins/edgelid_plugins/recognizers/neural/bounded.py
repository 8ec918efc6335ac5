"""A linear layer whose input is clipped to a range that 8 bits can span finely."""

import math

import torch
from torch import Tensor, nn
from torch.nn import functional

INPUT_STEPS = 255


class BoundedLinear(nn.Linear):
    bounds: Tensor

    def __init__(self, in_features: int, out_features: int, low: float = -math.inf) -> None:
        super().__init__(in_features, out_features)
        self.register_buffer("bounds", torch.tensor([low, math.inf]))

    @property
    def input_step(self) -> float:
        low, high = self.bounds.tolist()
        return (high - low) / INPUT_STEPS

    def bound(self, low: float, high: float) -> None:
        """Clip to about this range, moved so that zero lies on a step."""
        step = (max(high, 0) - min(low, 0)) / INPUT_STEPS
        low = step * round(min(low, 0) / step)
        self.bounds.copy_(torch.tensor([low, low + INPUT_STEPS * step]))

    def clip(self, x: Tensor) -> Tensor:
        return functional.hardtanh(x, *self.bounds.tolist())

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(self.clip(x))
