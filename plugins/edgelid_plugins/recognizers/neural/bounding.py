"""Chooses each layer's bounds, after evening out its inputs so that one range suits them all."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from edgelid_plugins.recognizers.neural.bounded import BoundedLinear
from edgelid_plugins.recognizers.neural.network import Network

_CLIPPED_SHARE = 0.001  # at each end
_NARROWEST_SHARE = 0.05  # of the median input's span, for units that hardly ever fire


@torch.no_grad()
def bound_network(network: Network, sample: Sequence[Tensor]) -> None:
    """`sample` is features of speech, which show the ranges."""
    for block in network.blocks:
        for source, layer in (
            (block.attention_norm, block.query_key_value),
            (block.query_key_value, block.attention_out),
            (block.feed_forward_norm, block.expand),
            (block.expand, block.contract),
        ):
            _even_out(source, layer, network.inputs_of(layer, sample))
    for layer in network.bounded_layers():
        low, high = _extremes(layer.clip(network.inputs_of(layer, sample)).flatten())
        layer.bound(low.item(), high.item())


def _even_out(source: nn.LayerNorm | nn.Linear, layer: BoundedLinear, inputs: Tensor) -> None:
    """Shift and scale the last outputs of `source`, and undo that in `layer`, which they feed."""
    lows, highs = _extremes(layer.clip(inputs))
    is_rectified = layer.bounds[0] == 0  # a shift would move the bend
    centres = torch.where(is_rectified, 0, (lows + highs) / 2)
    spans = (highs - lows).clamp(_NARROWEST_SHARE * (highs - lows).median())
    # Halfway between even inputs and even weights, since both are rounded.
    scales = (spans / layer.weight.norm(dim=0)).sqrt()
    scales /= scales.median()
    layer.bias.add_(layer.weight @ centres)
    layer.weight.mul_(scales)
    feeding = slice(-layer.in_features, None)
    source.bias[feeding] = (source.bias[feeding] - centres) / scales
    source.weight[feeding].movedim(0, -1).div_(scales)


def _extremes(values: Tensor) -> tuple[Tensor, Tensor]:
    beyond = int(_CLIPPED_SHARE * len(values))
    return values.kthvalue(1 + beyond, 0).values, values.kthvalue(len(values) - beyond, 0).values
