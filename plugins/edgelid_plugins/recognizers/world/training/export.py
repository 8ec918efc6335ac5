"""Writes the network as one ONNX graph."""

from pathlib import Path

import torch

from edgelid_plugins.recognizers.neural.network.export import write_onnx
from edgelid_plugins.recognizers.world.features import BANDS, STRIDE
from edgelid_plugins.recognizers.world.training.network import IN_PAIRS, Network


def export(network: Network, path: Path) -> None:
    inputs = {"features": torch.zeros(1, 25 * STRIDE, BANDS), "pooling": IN_PAIRS}
    axes = {"features": {1: "feature_frames"}, "frames": {1: "encoder_frames"}}
    write_onnx(network, path, inputs, ["logits", "frames"], axes)
