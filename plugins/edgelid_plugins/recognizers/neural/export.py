"""Writes the network as a single-file ONNX graph, in floats or in int8."""

import copy
import warnings
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor, nn

from edgelid_plugins.recognizers.neural.bounded import BoundedLinear
from edgelid_plugins.recognizers.neural.int8_linear import Int8Linear
from edgelid_plugins.recognizers.neural.network import STEM_TAPS, Network
from edgelid_plugins.recognizers.neural.recognizer import STRIDE
from edgelid_plugins.recognizers.neural.usage import measure_usage


class _Exported(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        return self.network(features)[:2]


def export(network: Network, path: Path) -> None:
    example = torch.zeros(1, 25 * STRIDE, network.stem.in_features // STEM_TAPS)
    with warnings.catch_warnings(action="ignore"):  # the tracer warns of every constant
        torch.onnx.export(
            _Exported(network).eval(),
            (example,),
            path,
            input_names=["features"],
            output_names=["phone_log_posteriors", "language_logits"],
            dynamic_axes={"features": {1: "frames"}, "phone_log_posteriors": {1: "output_frames"}},
            opset_version=20,
            dynamo=False,
        )


def in_int8(network: Network, sample: Sequence[Tensor]) -> Network:
    """A copy of a bounded network, rounded for features like those of `sample`."""
    rounded, usage = copy.deepcopy(network), measure_usage(network, sample)
    for name, layer in network.named_modules():
        if isinstance(layer, BoundedLinear):
            rounded.set_submodule(name, Int8Linear(layer, usage[layer]))
    return rounded
