"""Whisper's encoder and one step of its decoder, with a few keys and values for the padding."""

import math
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from edgelid_plugins.recognizers.world.features import BANDS, SILENCE, STRIDE

HEAD_WIDTH = 64
PADDED_FRAMES = 3000
UNPOOLED, IN_PAIRS = torch.tensor(1), torch.tensor(2)


class Prediction(NamedTuple):
    logits: Tensor
    """Shaped (clips, languages)."""
    frames: Tensor
    """The encoder's output, shaped (clips, frames, width)."""


class Attention(nn.Module):
    """Besides the frames, each head attends to clusters that stand for the padding."""

    padding_log_sizes: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads = width // HEAD_WIDTH
        self.norm = nn.LayerNorm(width)
        self.query, self.value, self.out = (nn.Linear(width, width) for _ in range(3))
        self.key = nn.Linear(width, width, bias=False)
        nothing = torch.zeros(self.heads, 0, HEAD_WIDTH)
        self.set_padding(nothing, nothing, nothing[..., 0])

    def set_padding(self, keys: Tensor, values: Tensor, log_sizes: Tensor) -> None:
        self.padding_keys, self.padding_values = nn.Parameter(keys), nn.Parameter(values)
        self.register_buffer("padding_log_sizes", log_sizes)

    def by_head(self, x: Tensor) -> Tensor:
        return x.reshape(x.shape[0], -1, self.heads, HEAD_WIDTH).transpose(1, 2)


class SelfAttention(Attention):
    def forward(self, x: Tensor, log_pooling: Tensor) -> Tensor:
        x = self.norm(x)
        keys = _followed_by(self.by_head(self.key(x)), self.padding_keys)
        values = _followed_by(self.by_head(self.value(x)), self.padding_values)
        no_bias = x.new_zeros(self.heads, x.shape[1])
        bias = torch.cat([no_bias, self.padding_log_sizes - log_pooling], dim=1).to(keys.dtype)
        # By hand, since the fused kind is slower in bfloat16 on a CPU.
        query = self.by_head(self.query(x)) / math.sqrt(HEAD_WIDTH)
        heard = (query @ keys.transpose(2, 3) + bias[:, None]).softmax(3) @ values
        return self.out(heard.transpose(1, 2).flatten(2))


class CrossAttention(Attention):
    def forward(self, token: Tensor, frames: Tensor, log_pooling: Tensor) -> Tensor:
        """With one token, it is cheaper to project on its side than to project every frame."""
        by_head = self.heads, HEAD_WIDTH, -1
        query = self.query(self.norm(token)).reshape(-1, self.heads, HEAD_WIDTH).transpose(0, 1)
        query = query / math.sqrt(HEAD_WIDTH)
        of_frames = (query @ self.key.weight.reshape(by_head)).transpose(0, 1) @ _transposed(frames)
        of_padding = (
            query @ _transposed(self.padding_keys) + self.padding_log_sizes[:, None] - log_pooling
        )
        shares = torch.cat([of_frames.transpose(0, 1), of_padding], dim=2).softmax(2)
        to_frames, to_padding = shares[..., : frames.shape[1]], shares[..., frames.shape[1] :]
        mean_frame = (to_frames.transpose(0, 1) @ frames).transpose(0, 1)
        value_bias = self.value.bias.reshape(self.heads, 1, HEAD_WIDTH)
        heard = mean_frame @ _transposed(self.value.weight.reshape(by_head)) + value_bias
        heard = heard + to_padding @ (self.padding_values - value_bias)
        return self.out(heard.transpose(0, 1).flatten(1))


class EncoderLayer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.attention, self.feed_forward = SelfAttention(width), _feed_forward(width)

    def forward(self, x: Tensor, log_pooling: Tensor) -> Tensor:
        x = x + self.attention(x, log_pooling)
        return x + self.feed_forward(x)


class DecoderLayer(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        # A lone token attends wholly to itself, which is one matrix.
        self.self_attention = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, width))
        self.attention, self.feed_forward = CrossAttention(width), _feed_forward(width)

    def forward(self, token: Tensor, frames: Tensor, log_pooling: Tensor) -> Tensor:
        token = token + self.self_attention(token)
        token = token + self.attention(token, frames, log_pooling)
        return token + self.feed_forward(token)


class Network(nn.Module):
    positions: Tensor
    start_token: Tensor

    def __init__(self, width: int, layers: int, languages: int) -> None:
        super().__init__()
        self.silent_frames = 0
        # Whisper's two convolutions, as matrices, since only those run fast in int8.
        self.stem, self.downsample = nn.Linear(3 * BANDS, width), nn.Linear(3 * width, width)
        self.register_buffer("positions", torch.zeros(PADDED_FRAMES // 2, width))
        self.encoder = nn.ModuleList(EncoderLayer(width) for _ in range(layers))
        self.encoder_norm = nn.LayerNorm(width)
        self.register_buffer("start_token", torch.zeros(1, width))
        self.decoder = nn.ModuleList(DecoderLayer(width) for _ in range(layers))
        self.language_head = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, languages, False))

    def forward(self, features: Tensor, pooling: Tensor = UNPOOLED) -> Prediction:
        """`features` are shaped (clips, frames, bands), with a multiple of `STRIDE` frames.

        After the first layer, each `pooling` frames become one, and the padding shrinks alike.
        """
        silence = features.new_full((features.shape[0], self.silent_frames, BANDS), SILENCE)
        x = functional.gelu(self.stem(_in_threes(torch.cat([features, silence], dim=1), 1)))
        x = functional.gelu(self.downsample(_in_threes(x, STRIDE // 2)))
        first, *rest = self.encoder
        x = pooled(first(x + self.positions[: x.shape[1]], torch.zeros(())), pooling)
        log_pooling = pooling.float().log()
        for layer in rest:
            x = layer(x, log_pooling)
        frames, token = self.encoder_norm(x), self.start_token.expand(x.shape[0], -1)
        for layer in self.decoder:
            token = layer(token, frames, log_pooling)
        with torch.autocast("cpu", enabled=False):  # the logits are large and close
            return Prediction(self.language_head(token.float()), frames)


def pooled(frames: Tensor, pooling: Any) -> Tensor:
    return frames.reshape(frames.shape[0], -1, pooling, frames.shape[2]).mean(2)


def _in_threes(frames: Tensor, stride: int) -> Tensor:
    edge = torch.zeros_like(frames[:, :1])
    padded = torch.cat([edge, frames, edge], dim=1)
    return torch.cat([padded[:, :-2:stride], padded[:, 1:-1:stride], padded[:, 2::stride]], dim=2)


def _followed_by(of_frames: Tensor, of_padding: Tensor) -> Tensor:
    for_each_clip = of_padding.to(of_frames.dtype)[None].expand(of_frames.shape[0], -1, -1, -1)
    return torch.cat([of_frames, for_each_clip], dim=2)


def _transposed(matrices: Tensor) -> Tensor:
    """`Tensor.mT`, which cannot be exported."""
    return matrices.transpose(1, 2)


def _feed_forward(width: int) -> nn.Sequential:
    return nn.Sequential(
        nn.LayerNorm(width), nn.Linear(width, 4 * width), nn.GELU(), nn.Linear(4 * width, width)
    )
