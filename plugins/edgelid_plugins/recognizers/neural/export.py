"""Writes the network as a single-file int8 ONNX graph."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from torch import Tensor, nn

from edgelid_plugins.recognizers.neural.network import STEM_TAPS, Network
from edgelid_plugins.recognizers.neural.recognizer import STRIDE
from edgelid_plugins.recognizers.neural.rounding import round_weights

_FLOAT_LAYERS = ("phone_head", "language_head")


class _Exported(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        return self.network(features)[:2]


def export_float(network: Network, path: Path) -> None:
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


def export_int8(network: Network, sample: Sequence[Tensor], path: Path) -> None:
    """This rounds the network's own weights, for features like those of `sample`."""
    layers = [
        layer
        for name, layer in network.named_modules()
        if isinstance(layer, nn.Linear) and name not in _FLOAT_LAYERS
    ]
    round_weights(network, layers, sample)
    export_float(network, path)
    quantize_dynamic(
        path,
        path,
        op_types_to_quantize=["MatMul"],
        weight_type=QuantType.QInt8,
        per_channel=True,
        reduce_range=True,  # 7-bit weights cannot saturate the 16-bit sums of x86 without VNNI
        nodes_to_exclude=[f"/network/{name}/MatMul" for name in _FLOAT_LAYERS],
    )
