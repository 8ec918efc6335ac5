"""The network: Whisper's encoder at half its frame rate, with phone and language heads."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from edgelid_plugins.recognizers.neural.chunks import attention_mask
from edgelid_plugins.recognizers.neural.settings import (
    HEAD_WIDTH,
    STEM_CONTEXT,
    STRIDE,
    NeuralSettings,
)

INPUT_STEPS = 255
STEM_TAPS = 4
_STEM_STRIDE = 2
_POSITIONS = 256  # then they start again, which no frame's context is long enough to confuse


class Prediction(NamedTuple):
    phone_log_posteriors: Tensor
    language_votes: Tensor
    """Each frame's logits."""
    hidden: Tensor
    memory: list[Tensor]
    """Each layer's keys, then its values."""

    @property
    def vote_weights(self) -> Tensor:
        """Only frames with a phone vote on the language, so the channel's silence cannot."""
        return 1.001 - self.phone_log_posteriors[..., :1].detach().exp()

    @property
    def language_logits(self) -> Tensor:
        return self.pooled(self.language_votes)

    def pooled(self, frames: Tensor) -> Tensor:
        return (self.vote_weights * frames).sum(1) / self.vote_weights.sum(1)


class ClippedLinear(nn.Linear):
    """Its input is clipped to a range that 8 bits can span finely."""

    def __init__(self, in_features: int, out_features: int, low: float = -math.inf) -> None:
        super().__init__(in_features, out_features)
        self.bounds = (low, math.inf)  # not a tensor, which a GPU would have to be waited for

    def get_extra_state(self) -> Tensor:
        return torch.tensor(self.bounds)

    def set_extra_state(self, state: Tensor) -> None:
        self.bounds = tuple(state.tolist())

    @property
    def input_step(self) -> float:
        low, high = self.bounds
        return (high - low) / INPUT_STEPS

    def set_range(self, low: float, high: float) -> None:
        """Clip to about this range, moved so that zero lies on a step."""
        step = (max(high, 0) - min(low, 0)) / INPUT_STEPS
        low = step * round(min(low, 0) / step)
        self.bounds = (low, low + INPUT_STEPS * step)

    def clip(self, x: Tensor) -> Tensor:
        return x if self.bounds[0] == -math.inf else functional.hardtanh(x, *self.bounds)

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
        self.dropout = nn.Dropout(0)

    def forward(self, x: Tensor, mask: Tensor, past: Sequence[Tensor]) -> tuple[Tensor, ...]:
        """Also gives its keys and values, after those of `past`, if any."""
        width = self.attention_out.in_features
        heads = width // HEAD_WIDTH
        projected = self.query_key_value(self.attention_norm(x))
        # With no batch axis for a lone clip, ONNX Runtime reads the heads without copying them.
        batch = () if len(x) == 1 else (len(x),)
        queries, *memory = projected.reshape(*batch, -1, 3 * heads, HEAD_WIDTH).split(heads, dim=-2)
        if past:
            memory = [torch.cat(pair) for pair in zip(past, memory, strict=True)]
        query, key, value = (part.transpose(-3, -2) for part in (queries, *memory))
        attended = (query * HEAD_WIDTH**-0.5 @ key.transpose(-2, -1) + mask).softmax(-1) @ value
        attended = attended.transpose(-3, -2).reshape(len(x), -1, width)
        x = x + self.dropout(self.attention_out(attended))
        return x + self.dropout(self.contract(self.expand(self.feed_forward_norm(x)))), *memory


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

    def forward(self, features: Tensor, mask: Tensor | None = None, start: int = 0) -> Prediction:
        """On whole clips: (batch, frames, bands), with frames a multiple of `STRIDE`.

        `start` is the first output frame's position. By default the mask is the usual one.
        """
        frames = features.shape[1] // STRIDE
        if mask is None:
            usual = NeuralSettings()
            mask = torch.from_numpy(
                attention_mask(frames, 0, usual.chunk_frames, usual.context_frames)
            )
        padded = torch.cat([*STEM_CONTEXT * [features[:, :1]], features], dim=1)
        numbers = torch.arange(start, start + frames, device=features.device)
        return self.step(padded, numbers, mask.to(features.device, non_blocking=True))

    def step(self, features: Tensor, numbers: Tensor, mask: Tensor, *past: Tensor) -> Prediction:
        """On the output frames of these `numbers`. `features` start `STEM_CONTEXT` frames early."""
        in_pairs = (features.shape[0], -1, self.stem.in_features // _STEM_STRIDE)
        earlier, later = features[:, :-STEM_CONTEXT], features[:, STEM_CONTEXT:]
        taps = torch.cat([earlier.reshape(in_pairs), later.reshape(in_pairs)], dim=2)
        x = functional.gelu(self.stem(taps))
        x = functional.gelu(self.downsample(x.reshape(x.shape[0], -1, self.downsample.in_features)))
        x = x + self.positions[numbers % _POSITIONS].float()
        memory: list[Tensor] = []
        for depth, layer in enumerate(self.layers):
            x, *keys_and_values = layer(x, mask, past[2 * depth : 2 * depth + 2])
            memory += keys_and_values
        hidden = self.norm(x)
        phones = self.phone_head(hidden).float().log_softmax(-1)
        return Prediction(phones, self.language_head(hidden), hidden, memory)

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
