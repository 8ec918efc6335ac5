"""Which rounding errors in a layer would cancel, and which would matter to the network's answer."""

from collections.abc import Sequence
from contextlib import ExitStack

import torch
from torch import Tensor
from torch.nn import functional

from edgelid_plugins.recognizers.neural.bounded import BoundedLinear
from edgelid_plugins.recognizers.neural.network import Network, Prediction

_PHONE_WEIGHT = 2  # against the language logits


class Usage:
    def __init__(self, layer: BoundedLinear) -> None:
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

    def watch(self, layer: BoundedLinear, arguments: tuple[Tensor], output: Tensor) -> None:
        [inputs] = layer.clip(arguments[0].detach())
        self._frames += len(inputs)
        self._sums += inputs.sum(0)
        self._products += inputs.T @ inputs
        output.register_hook(self._add_gradients)

    def _add_gradients(self, batch: Tensor) -> None:
        [gradients] = batch
        # Scaled down, or a few touchy clips would decide everything.
        self.output_sensitivity += gradients.T @ gradients / (gradients.norm() + 1e-9)


def measure_usage(network: Network, sample: Sequence[Tensor]) -> dict[BoundedLinear, Usage]:
    """`sample` is the features of some clips."""
    usage = {layer: Usage(layer) for layer in network.bounded_layers()}
    with ExitStack() as hooks:
        for layer in usage:
            hooks.enter_context(layer.register_forward_hook(usage[layer].watch))
        for features in sample:
            _random_mix(network(features[None])).backward(inputs=[network.stem.bias])
    return usage


def _random_mix(prediction: Prediction) -> Tensor:
    """Of all the outputs, so that one gradient a clip shows what moves any of them."""
    [phones], [logits] = prediction.phone_log_posteriors, prediction.language_logits
    heard = functional.nll_loss(phones, phones.exp().multinomial(1)[:, 0])
    shares = torch.randn_like(logits)
    return (shares - shares.mean()) @ logits + _PHONE_WEIGHT * len(phones) ** 0.5 * heard
