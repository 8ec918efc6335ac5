"""Writes the network as a single-file ONNX graph, in floats or in int8."""

import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from edgelid_plugins.recognizers.neural.network.encoder import STEM_TAPS, Network
from edgelid_plugins.recognizers.neural.settings import STRIDE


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
