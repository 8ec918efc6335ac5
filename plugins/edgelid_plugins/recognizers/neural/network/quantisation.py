"""From floats to int8: calibrate each layer's input range, then round its weights by GPTQ.

GPTQ lets each weight's error be made up by those not yet rounded, here along the outputs as well as
the inputs. Without VNNI, x86 adds the products of two neighbouring weights and their 8-bit inputs
in 16 bits, and saturates. So neighbours of one sign share the range between them.
"""

import copy
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from edgelid_plugins.recognizers.neural.network.encoder import (
    INPUT_STEPS,
    ClippedLinear,
    Network,
    Prediction,
)

_CLIPPED_SHARE = 0.001  # at each end
_NARROWEST_SHARE = 0.05  # of the mean span or weight, for units that hardly ever fire
_PHONE_WEIGHT = 2  # against the language logits
_PAIR_LEVELS = 128
_INPUT_DAMPING, _OUTPUT_DAMPING = 0.003, 0.03


@torch.no_grad()
def calibrate_ranges(network: Network, sample: Sequence[Tensor]) -> None:
    """`sample` is features of speech, which show the ranges."""
    for block in network.blocks:
        for source, layer in (
            (block.attention_norm, block.query_key_value),
            (block.query_key_value, block.attention_out),
            (block.feed_forward_norm, block.expand),
            (block.expand, block.contract),
        ):
            _equalise(source, layer, network.inputs_of(layer, sample))
    for layer in network.clipped_layers():
        low, high = _extremes(layer.clip(network.inputs_of(layer, sample)).flatten())
        layer.set_range(low.item(), high.item())


def _equalise(source: nn.LayerNorm | nn.Linear, layer: ClippedLinear, inputs: Tensor) -> None:
    """Shift and scale the last outputs of `source`, and undo that in `layer`, which they feed."""
    lows, highs = _extremes(layer.clip(inputs))
    is_rectified = layer.bounds[0] == 0  # a shift would move the bend
    centres = torch.zeros_like(lows) if is_rectified else (lows + highs) / 2
    spans = (highs - lows).clamp(_NARROWEST_SHARE * (highs - lows).mean())
    # Halfway between even inputs and even weights, since both are rounded.
    norms = layer.weight.norm(dim=0)
    scales = (spans / norms.clamp(_NARROWEST_SHARE * norms.mean())).sqrt()
    scales /= scales.median()
    layer.bias.add_(layer.weight @ centres)
    layer.weight.mul_(scales)
    feeding = slice(-layer.in_features, None)
    source.bias[feeding] = (source.bias[feeding] - centres) / scales
    source.weight[feeding].movedim(0, -1).div_(scales)


def _extremes(values: Tensor) -> tuple[Tensor, Tensor]:
    beyond = int(_CLIPPED_SHARE * len(values))
    return values.kthvalue(1 + beyond, 0).values, values.kthvalue(len(values) - beyond, 0).values


def quantised(network: Network, sample: Sequence[Tensor]) -> Network:
    """A copy of a calibrated network, rounded for features like those of `sample`."""
    rounded, hessians = copy.deepcopy(network), estimate_hessians(network, sample)
    for name, layer in network.named_modules():
        if isinstance(layer, ClippedLinear):
            rounded.set_submodule(name, Int8Linear(layer, hessians[layer]))
    return rounded


class Hessian:
    """The two factors of a layer's Hessian: which errors would cancel, and which would matter."""

    def __init__(self, layer: ClippedLinear) -> None:
        self._frames = 0
        self._sums = torch.zeros(layer.in_features)
        self._products = torch.zeros(layer.in_features, layer.in_features)
        self.output_sensitivity = torch.zeros(layer.out_features, layer.out_features)

    @property
    def input_mean(self) -> Tensor:
        return self._sums / self._frames

    @property
    def input_covariance(self) -> Tensor:
        return self._products / self._frames - self.input_mean.outer(self.input_mean)

    def watch(self, layer: ClippedLinear, arguments: tuple[Tensor], output: Tensor) -> None:
        [inputs] = layer.clip(arguments[0].detach())
        self._frames += len(inputs)
        self._sums += inputs.sum(0)
        self._products += inputs.T @ inputs
        output.register_hook(self._add_gradients)

    def _add_gradients(self, batch: Tensor) -> None:
        [gradients] = batch
        # Scaled down, or a few touchy clips would decide everything.
        self.output_sensitivity += gradients.T @ gradients / (gradients.norm() + 1e-9)


def estimate_hessians(network: Network, sample: Sequence[Tensor]) -> dict[ClippedLinear, Hessian]:
    """`sample` is the features of some clips."""
    hessians = {layer: Hessian(layer) for layer in network.clipped_layers()}
    with ExitStack() as hooks:
        for layer in hessians:
            hooks.enter_context(layer.register_forward_hook(hessians[layer].watch))
        for features in sample:
            _random_mix(network(features[None])).backward(inputs=[network.stem.bias])
    return hessians


def _random_mix(prediction: Prediction) -> Tensor:
    """Of all the outputs, so that one gradient a clip shows what moves any of them."""
    [phones], [logits] = prediction.phone_log_posteriors, prediction.language_logits
    heard = functional.nll_loss(phones, phones.exp().multinomial(1)[:, 0])
    shares = torch.randn_like(logits)
    return (shares - shares.mean()) @ logits + _PHONE_WEIGHT * len(phones) ** 0.5 * heard


def round_weights(weight: Tensor, hessian: Hessian) -> tuple[Tensor, Tensor]:
    """The int8 levels, shaped (inputs, outputs), and each output's step."""
    pairs = functional.pad(weight, (0, weight.shape[1] % 2)).unflatten(1, (-1, 2))
    steps = torch.maximum(pairs.relu().sum(2), (-pairs).relu().sum(2)).amax(1) / _PAIR_LEVELS
    down = error_spread(hessian.input_covariance, _INPUT_DAMPING)
    across = error_spread(hessian.output_sensitivity * steps.outer(steps), _OUTPUT_DAMPING)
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


def error_spread(products: Tensor, damping: float) -> Tensor:
    """In row n, how much of an error at n each later place should take up."""
    damped = products.double() + damping * products.diagonal().mean() * torch.eye(len(products))
    factor = torch.linalg.cholesky(torch.linalg.inv(damped), upper=True).float()
    return factor / factor.diagonal()[:, None]


class Int8Linear(nn.Module):
    @torch.no_grad()
    def __init__(self, layer: ClippedLinear, hessian: Hessian) -> None:
        super().__init__()
        self.in_features = layer.in_features
        levels, steps = round_weights(layer.weight, hessian)
        bias = layer.bias + hessian.input_mean @ (layer.weight.T - levels * steps)
        input_step = torch.tensor(layer.input_step)
        zero_level = (-layer.bounds[0] / input_step).round().to(torch.uint8)
        self._constants = input_step, zero_level, levels, steps, bias

    def forward(self, x: Tensor) -> Tensor:
        return _Product.apply(x, *self._constants)


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(_: Any, x: Tensor, *constants: Tensor) -> Tensor:
        input_step, zero_level, levels, steps, bias = constants
        rounded = ((x / input_step).round() + zero_level).clamp(0, INPUT_STEPS) - zero_level
        return rounded @ levels.float() * input_step * steps + bias

    @staticmethod
    def symbolic(graph: Any, x: Any, *constants: Any) -> Any:
        input_step, zero_level, levels, steps, bias = constants
        rounded = graph.op("QuantizeLinear", x, input_step, zero_level)
        zero_weight = graph.op("Constant", value_t=torch.tensor(0, dtype=torch.int8))
        operands = rounded, levels, input_step, steps, zero_level, zero_weight, bias
        product = graph.op("com.microsoft::MatMulIntegerToFloat", *operands)
        return product.setType(x.type().with_sizes([1, None, levels.type().sizes()[1]]))
