"""From floats to int8. Each layer finds the range of its input afresh for every clip."""

import copy
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from edgelid import api
from edgelid_plugins.recognizers.neural.network.quantisation import error_spread
from edgelid_plugins.recognizers.world.training.batches import Batches
from edgelid_plugins.recognizers.world.training.network import IN_PAIRS, Network

_SAMPLE_CLIPS, _SAMPLE_CLIP_S = 40, 4.0
# Without VNNI, x86 adds two products of a weight and an 8-bit input in 16 bits, and saturates.
_WEIGHT_LEVELS = 63
_DAMPING = 0.05
_QUIETEST_SHARE = 0.05  # of the inputs' deviation, for units that hardly ever fire


@torch.no_grad()
def quantised(network: Network, data: api.TrainingSet) -> Network:
    """A copy, rounded for audio like that of `data`."""
    rng = np.random.default_rng(data.seed)
    features = Batches(data, (), 0).draw(_SAMPLE_CLIPS, _SAMPLE_CLIP_S, rng).degraded
    rounded, layers = copy.deepcopy(network), dict(_layers_to_round(network))

    def round_layer(layer: nn.Linear, inputs: tuple[Tensor]) -> None:
        rounded.set_submodule(layers[layer], Int8Linear(layer, inputs[0].flatten(0, -2)))

    with ExitStack() as hooks:
        for layer in layers:
            hooks.enter_context(layer.register_forward_pre_hook(round_layer))
        network(features, IN_PAIRS)
    return rounded


def _layers_to_round(network: Network) -> Iterator[tuple[nn.Linear, str]]:
    """Those whose weights are used head by head are never called, and so stay as they are."""
    for name, layer in network.named_modules():
        if isinstance(layer, nn.Linear) and not name.startswith(("stem", "language_head")):
            yield layer, name


class Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear, inputs: Tensor) -> None:
        super().__init__()
        # SmoothQuant: halfway between even inputs and even weights, since both are rounded.
        peaks = inputs.abs().amax(0) + _QUIETEST_SHARE * inputs.abs().mean()
        self._scales = (layer.weight.norm(dim=0) / peaks).sqrt()
        weight, inputs = (layer.weight / self._scales).T, inputs * self._scales
        steps = weight.abs().amax(0) / _WEIGHT_LEVELS
        has_enough = len(inputs) > layer.in_features  # the decoder has one input a clip
        levels = _gptq(weight / steps, inputs) if has_enough else (weight / steps).round()
        bias = inputs.mean(0) @ (weight - levels * steps)
        bias += 0 if layer.bias is None else layer.bias
        self._constants = levels.to(torch.int8).contiguous(), steps, bias

    def forward(self, x: Tensor) -> Tensor:
        return _Product.apply(x * self._scales, *self._constants)


def _gptq(wanted: Tensor, inputs: Tensor) -> Tensor:
    """Round row by row, and let the later rows make up for each one's error."""
    spread = error_spread(torch.cov(inputs.T).double(), _DAMPING)
    levels = wanted.contiguous()
    for row, exact in enumerate(levels):
        error = exact.round().clamp(-_WEIGHT_LEVELS, _WEIGHT_LEVELS) - exact
        levels[row:].addr_(spread[row, row:], error)
    return levels.round()


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, x: Tensor, levels: Tensor, steps: Tensor, bias: Tensor) -> Tensor:
        return x @ levels.float() * steps + bias

    @staticmethod
    def symbolic(graph: Any, x: Any, levels: Any, steps: Any, bias: Any) -> Any:
        zero = graph.op("Constant", value_t=torch.tensor(0, dtype=torch.int8))
        product = graph.op("com.microsoft::DynamicQuantizeMatMul", x, levels, steps, zero, bias)
        free = [None] * (x.type().dim() - 1)
        return product.setType(x.type().with_sizes([*free, levels.type().sizes()[1]]))
