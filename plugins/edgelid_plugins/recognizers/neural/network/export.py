"""Writes the network as a single-file ONNX graph, in floats or in int8."""

import warnings
from pathlib import Path

import torch
from torch import Tensor, nn

from edgelid_plugins.recognizers.neural.network.encoder import STEM_TAPS, Network
from edgelid_plugins.recognizers.neural.settings import HEAD_WIDTH, STEM_CONTEXT, STRIDE

_FRAMES, _PAST = 25, 7  # of the example that is traced
_OUTPUTS = ["phone_log_posteriors", "language_votes", "hidden"]


class _Exported(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        *outputs, memory = self.network.step(*inputs)
        return (*outputs, *memory)


def export(network: Network, path: Path) -> None:
    """The graph is `Network.step`."""
    bands, heads = network.stem.in_features // STEM_TAPS, network.stem.out_features // HEAD_WIDTH
    memory = [f"{part}_{n}" for n in range(len(network.layers)) for part in ("keys", "values")]
    inputs = {
        "features": torch.zeros(1, STEM_CONTEXT + _FRAMES * STRIDE, bands),
        "numbers": torch.arange(_FRAMES),
        "mask": torch.zeros(_FRAMES, _PAST + _FRAMES),
        **{f"past_{name}": torch.zeros(_PAST, heads, HEAD_WIDTH) for name in memory},
    }
    axes = {
        "features": {1: "feature_frames"},
        "numbers": {0: "frames"},
        "mask": {0: "frames", 1: "seen"},
        **{f"past_{name}": {0: "past"} for name in memory},
        **{name: {1: "frames"} for name in _OUTPUTS},
        **{name: {0: "seen"} for name in memory},
    }
    write_onnx(_Exported(network), path, inputs, [*_OUTPUTS, *memory], axes)


def write_onnx(
    network: nn.Module,
    path: Path,
    example_inputs: dict[str, Tensor],
    outputs: list[str],
    dynamic_axes: dict[str, dict[int, str]],
) -> None:
    with warnings.catch_warnings(action="ignore"):  # the tracer warns of every constant
        torch.onnx.export(
            network.eval(),
            tuple(example_inputs.values()),
            path,
            input_names=list(example_inputs),
            output_names=outputs,
            dynamic_axes=dynamic_axes,
            opset_version=20,
            dynamo=False,
        )
