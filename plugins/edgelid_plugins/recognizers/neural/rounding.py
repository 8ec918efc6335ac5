"""Rounds weights to 7 bits, letting each weight's error be made up by those not yet rounded."""

import functools
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from edgelid_plugins.recognizers.neural.network import Network

_LARGEST_LEVEL = 64  # as ONNX Runtime's quantiser has it, so that it rounds no further
_DAMPING = 0.01


@torch.no_grad()
def round_weights(network: Network, layers: Sequence[nn.Linear], sample: Sequence[Tensor]) -> None:
    """`sample` is features of speech, which show the inputs that move together."""
    grams = [torch.zeros(layer.in_features, layer.in_features) for layer in layers]
    hooks = [
        layer.register_forward_pre_hook(functools.partial(_add_products, gram))
        for layer, gram in zip(layers, grams, strict=True)
    ]
    for features in sample:
        network(features[None])
    for layer, gram, hook in zip(layers, grams, hooks, strict=True):
        hook.remove()
        layer.weight.copy_(_rounded(layer.weight, gram))


def _add_products(gram: Tensor, _: nn.Module, inputs: tuple[Tensor, ...]) -> None:
    gram.addmm_(inputs[0][0].T, inputs[0][0])


def _rounded(weight: Tensor, gram: Tensor) -> Tensor:
    """By the GPTQ method, a column at a time."""
    damped = gram.double() + _DAMPING * gram.diagonal().mean() * torch.eye(len(gram))
    spread = torch.linalg.cholesky(torch.linalg.inv(damped), upper=True).float()
    step = weight.abs().amax(dim=1, keepdim=True) / _LARGEST_LEVEL
    original = weight / step
    levels = original.clone()
    for column in range(len(gram)):
        rounded = levels[:, column].round().clamp(-_LARGEST_LEVEL, _LARGEST_LEVEL)
        # A row's largest weight sets its scale, so it must stay.
        rounded = rounded.where(original[:, column].abs() < _LARGEST_LEVEL, original[:, column])
        error = (levels[:, column] - rounded) / spread[column, column]
        levels[:, column:] -= error[:, None] * spread[column, column:]
    return levels * step
