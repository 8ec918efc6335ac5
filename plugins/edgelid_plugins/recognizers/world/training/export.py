"""Writes the network as one ONNX graph."""

import warnings
from pathlib import Path

import torch

from edgelid_plugins.recognizers.world.features import BANDS, STRIDE
from edgelid_plugins.recognizers.world.training.network import IN_PAIRS, Network


def export(network: Network, path: Path) -> None:
    with warnings.catch_warnings(action="ignore"):  # the tracer warns of every constant
        torch.onnx.export(
            network.eval(),
            (torch.zeros(1, 25 * STRIDE, BANDS), IN_PAIRS),
            path,
            input_names=["features", "pooling"],
            output_names=["logits", "frames"],
            dynamic_axes={"features": {1: "feature_frames"}, "frames": {1: "encoder_frames"}},
            opset_version=20,
            dynamo=False,
        )
