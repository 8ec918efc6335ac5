"""Rounds weights to 8 bits, letting each weight's error be made up by those not yet rounded.

This is the GPTQ method, along the outputs as well as the inputs.

Without VNNI, x86 adds the products of two neighbouring weights and their 8-bit inputs in 16 bits,
and saturates. So neighbours of one sign share the range between them.
"""

import torch
from torch import Tensor
from torch.nn import functional

from edgelid_plugins.recognizers.neural.usage import Usage

_PAIR_LEVELS = 128
_INPUT_DAMPING, _OUTPUT_DAMPING = 0.003, 0.03


def round_weights(weight: Tensor, usage: Usage) -> tuple[Tensor, Tensor]:
    """The int8 levels, shaped (inputs, outputs), and each output's step."""
    pairs = functional.pad(weight, (0, weight.shape[1] % 2)).unflatten(1, (-1, 2))
    steps = torch.maximum(pairs.relu().sum(2), (-pairs).relu().sum(2)).amax(1) / _PAIR_LEVELS
    down = _spread(usage.input_covariance, _INPUT_DAMPING)
    across = _spread(usage.output_sensitivity * steps.outer(steps), _OUTPUT_DAMPING)
    wanted = (weight.T / steps).contiguous()
    levels = torch.zeros_like(wanted)
    inputs, outputs = levels.shape
    # Errors move down and to the right, so a rising diagonal can be rounded all at once.
    for diagonal in range(inputs + outputs - 1):
        top, left = max(diagonal - outputs + 1, 0), max(diagonal - inputs + 1, 0)
        rows = torch.arange(top, diagonal - left + 1)
        columns = diagonal - rows
        exact, neighbours = wanted[rows, columns], levels[rows - 1, columns] * (rows % 2)
        levels[rows, columns] = rounded = _within_range(exact.round(), neighbours)
        errors = (rounded - exact)[:, None] * across[columns, left:]
        wanted[top:, left:].addmm_(down[rows, top:].T, errors)
    return levels.to(torch.int8), steps


def _within_range(levels: Tensor, neighbours: Tensor) -> Tensor:
    shared = levels.clamp((-neighbours).relu() - _PAIR_LEVELS, _PAIR_LEVELS - neighbours.relu())
    return shared.clamp(max=torch.iinfo(torch.int8).max)


def _spread(products: Tensor, damping: float) -> Tensor:
    """In row n, how much of an error at n each later place should take up."""
    damped = products.double() + damping * products.diagonal().mean() * torch.eye(len(products))
    factor = torch.linalg.cholesky(torch.linalg.inv(damped), upper=True).float()
    return factor / factor.diagonal()[:, None]
