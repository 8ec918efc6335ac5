"""The network: Whisper's encoder at half its frame rate, with phone and language heads."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from edgelid_plugins.recognizers.neural.recognizer import STRIDE

HEAD_WIDTH = 64
STEM_TAPS = 3


class Prediction(NamedTuple):
    phone_log_posteriors: Tensor
    language_logits: Tensor
    hidden: Tensor


class Layer(nn.Module):
    def __init__(self, width: int, feed_forward_width: int) -> None:
        super().__init__()
        self.attention_norm = nn.LayerNorm(width)
        self.query_key_value = nn.Linear(width, 3 * width)
        self.attention_out = nn.Linear(width, width)
        self.feed_forward_norm = nn.LayerNorm(width)
        self.expand = nn.Linear(width, feed_forward_width)
        self.contract = nn.Linear(feed_forward_width, width)

    def forward(self, x: Tensor) -> Tensor:
        heads = self.attention_out.in_features // HEAD_WIDTH
        projected = self.query_key_value(self.attention_norm(x))
        by_head = projected.reshape(x.shape[0], -1, 3 * heads, HEAD_WIDTH).transpose(1, 2)
        query, key, value = by_head.split(heads, dim=1)
        attended = (query * HEAD_WIDTH**-0.5 @ key.transpose(2, 3)).softmax(-1) @ value
        x = x + self.attention_out(attended.transpose(1, 2).flatten(2))
        return x + self.contract(functional.gelu(self.expand(self.feed_forward_norm(x))))


class Network(nn.Module):
    def __init__(
        self, bands: int, width: int, feed_forward_width: int, depth: int, phones: int, classes: int
    ) -> None:
        super().__init__()
        # Both convolutions are written as matrix products, which have fast int8 kernels.
        self.stem = nn.Linear(STEM_TAPS * bands, width)
        self.downsample = nn.Linear(STRIDE * width, width)
        self.layers = nn.ModuleList(Layer(width, feed_forward_width) for _ in range(depth))
        self.norm = nn.LayerNorm(width)
        self.phone_head = nn.Linear(width, phones + 1)
        self.language_head = nn.Linear(width, classes)

    def forward(self, features: Tensor) -> Prediction:
        """`features` is (batch, frames, bands), with frames a multiple of `STRIDE`."""
        padded = torch.cat([features[:, :1], features, features[:, -1:]], dim=1)
        taps = torch.cat([padded[:, :-2], features, padded[:, 2:]], dim=2)
        x = functional.gelu(self.stem(taps))
        x = functional.gelu(self.downsample(x.reshape(x.shape[0], -1, self.downsample.in_features)))
        x = x + self._positions(x.shape[1])
        for layer in self.layers:
            x = layer(x)
        hidden = self.norm(x)
        phones = self.phone_head(hidden).float().log_softmax(-1)
        # Only frames with a phone vote on the language, so the channel's silence cannot.
        votes = 1.001 - phones[..., :1].detach().exp()
        languages = (votes * self.language_head(hidden)).sum(1) / votes.sum(1)
        return Prediction(phones, languages, hidden)

    def _positions(self, frames: int) -> Tensor:
        """Whisper's sinusoids, for every other one of its positions."""
        radians_per_position = torch.logspace(0, -4, self.stem.out_features // 2).numpy()
        angles = torch.arange(frames)[:, None] * torch.tensor(2 * radians_per_position)
        return torch.cat([angles.sin(), angles.cos()], dim=1)
