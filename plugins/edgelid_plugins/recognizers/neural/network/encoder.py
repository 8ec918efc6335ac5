"""The network: Whisper's encoder at half its frame rate, with phone and language heads."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from edgelid_plugins.recognizers.neural.settings import STRIDE

INPUT_STEPS = 255
HEAD_WIDTH = 64
STEM_TAPS = 4
_STEM_STRIDE = 2
_POSITIONS = 256  # enough for the longest window that the engine judges


class Prediction(NamedTuple):
    phone_log_posteriors: Tensor
    language_logits: Tensor
    hidden: Tensor


class ClippedLinear(nn.Linear):
    """Its input is clipped to a range that 8 bits can span finely."""

    bounds: Tensor

    def __init__(self, in_features: int, out_features: int, low: float = -math.inf) -> None:
        super().__init__(in_features, out_features)
        self.register_buffer("bounds", torch.tensor([low, math.inf]))

    @property
    def input_step(self) -> float:
        low, high = self.bounds.tolist()
        return (high - low) / INPUT_STEPS

    def set_range(self, low: float, high: float) -> None:
        """Clip to about this range, moved so that zero lies on a step."""
        step = (max(high, 0) - min(low, 0)) / INPUT_STEPS
        low = step * round(min(low, 0) / step)
        self.bounds.copy_(torch.tensor([low, low + INPUT_STEPS * step]))

    def clip(self, x: Tensor) -> Tensor:
        return functional.hardtanh(x, *self.bounds.tolist())

    def forward(self, x: Tensor) -> Tensor:
        return super().forward(self.clip(x))


class Layer(nn.Module):
    def __init__(self, width: int, feed_forward_width: int) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(width)
        self.query_key_value = ClippedLinear(width, 3 * width)
        self.attention_out = ClippedLinear(width, width)
        self.feed_forward_norm = nn.LayerNorm(width)
        self.expand = ClippedLinear(width, feed_forward_width)
        # Its lower bound is a ReLU. Whisper's GELU would be a twentieth of the network's time.
        self.contract = ClippedLinear(feed_forward_width, width, low=0)

    def forward(self, x: Tensor) -> Tensor:
        width = self.attention_out.in_features
        heads = width // HEAD_WIDTH
        projected = self.query_key_value(self.attention_norm(x))
        # With no batch axis for a lone clip, ONNX Runtime reads the heads without copying them.
        batch = () if len(x) == 1 else (len(x),)
        by_head = projected.reshape(*batch, -1, 3 * heads, HEAD_WIDTH).split(heads, dim=-2)
        query, key, value = (part.transpose(-3, -2) for part in by_head)
        attended = (query * HEAD_WIDTH**-0.5 @ key.transpose(-2, -1)).softmax(-1) @ value
        x = x + self.attention_out(attended.transpose(-3, -2).reshape(len(x), -1, width))
        return x + self.contract(self.expand(self.feed_forward_norm(x)))


class Network(nn.Module):
    positions: Tensor

    def __init__(
        self, bands: int, width: int, feed_forward_width: int, depth: int, phones: int, classes: int
    ) -> None:
        super().__init__()
        # Both convolutions are written as matrix products, which have fast kernels.
        # The first is small, and suffers most from rounding, so it stays in floats.
        self.stem = nn.Linear(STEM_TAPS * bands, width)
        self.downsample = ClippedLinear(STRIDE // _STEM_STRIDE * width, width)
        self.register_buffer("positions", _sinusoids(width).half(), persistent=False)
        self.layers = nn.ModuleList(Layer(width, feed_forward_width) for _ in range(depth))
        self.norm = nn.LayerNorm(width)
        self.phone_head = nn.Linear(width, phones + 1)
        self.language_head = nn.Linear(width, classes)

    def forward(self, features: Tensor) -> Prediction:
        """`features` is (batch, frames, bands), with frames a multiple of `STRIDE`."""
        padded = torch.cat([features[:, :1], features, features[:, -1:]], dim=1)
        in_pairs = (features.shape[0], -1, self.stem.in_features // _STEM_STRIDE)
        taps = torch.cat([padded[:, :-2].reshape(in_pairs), padded[:, 2:].reshape(in_pairs)], dim=2)
        x = functional.gelu(self.stem(taps))
        x = functional.gelu(self.downsample(x.reshape(x.shape[0], -1, self.downsample.in_features)))
        x = x + self.positions[torch.arange(x.shape[1], device=x.device) % _POSITIONS].float()
        for layer in self.layers:
            x = layer(x)
        hidden = self.norm(x)
        phones = self.phone_head(hidden).float().log_softmax(-1)
        # Only frames with a phone vote on the language, so the channel's silence cannot.
        votes = 1.001 - phones[..., :1].detach().exp()
        languages = (votes * self.language_head(hidden)).sum(1) / votes.sum(1)
        return Prediction(phones, languages, hidden)

    @property
    def blocks(self) -> list[Layer]:
        return [layer for layer in self.layers if isinstance(layer, Layer)]

    @property
    def is_calibrated(self) -> bool:
        return all(math.isfinite(layer.input_step) for layer in self.clipped_layers())

    def clipped_layers(self) -> list[ClippedLinear]:
        return [layer for layer in self.modules() if isinstance(layer, ClippedLinear)]

    @torch.no_grad()
    def inputs_of(self, layer: nn.Module, sample: Sequence[Tensor]) -> Tensor:
        """What `layer` is given for each frame of `sample`, which is the features of some clips."""
        seen: list[Tensor] = []
        with layer.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0][0])):
            for features in sample:
                self(features[None].to(self.positions.device))
        return torch.cat(seen)


def _sinusoids(width: int) -> Tensor:
    """Whisper's, for every other one of its positions."""
    angles = 2 * torch.arange(_POSITIONS)[:, None] * torch.logspace(0, -4, width // 2)
    return torch.cat([angles.sin(), angles.cos()], dim=1)
