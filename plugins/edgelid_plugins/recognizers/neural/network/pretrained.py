"""Starts the network from a Whisper encoder's weights."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from edgelid_plugins.recognizers.neural.network.encoder import Layer, Network

# Whisper's input is (log10 power + 4) / 4. Speech at a usual level has a mean log10 power of -1.
_INPUT_SCALE, _INPUT_OFFSET = 0.25, 0.75
_EMPTY_BAND = -0.5


def load_whisper_encoder(name: str) -> Any:
    from transformers import WhisperModel

    # Eager attention is several times faster than the fused kind in bfloat16 on a CPU.
    return WhisperModel.from_pretrained(name, attn_implementation="eager").encoder.eval()


@torch.no_grad()
def network_from_whisper(
    name: str, feed_forward_width: int, phones: int, classes: int, sample: Sequence[Tensor]
) -> Network:
    """`sample` is features of speech, which show the feed-forward units that matter."""
    whisper = load_whisper_encoder(name)
    config, bands = whisper.config, sample[0].shape[-1]
    network = Network(
        bands, config.d_model, config.encoder_ffn_dim, config.encoder_layers, phones, classes
    )
    heard, unheard = whisper.conv1.weight[:, :bands], whisper.conv1.weight[:, bands:]
    stem_bias = _INPUT_OFFSET * heard.sum((1, 2)) + _EMPTY_BAND * unheard.sum((1, 2))
    # One frame of the stem is the mean of two of Whisper's.
    taps = (functional.pad(heard, (0, 1)) + functional.pad(heard, (1, 0))) / 2
    _assign(network.stem, _INPUT_SCALE * taps.mT.flatten(1), whisper.conv1.bias + stem_bias)
    left, centre, right = whisper.conv2.weight.unbind(2)
    widened = torch.cat([left + centre / 2, centre / 2 + right], dim=1)
    _assign(network.downsample, widened, whisper.conv2.bias)
    network.norm.load_state_dict(whisper.layer_norm.state_dict())
    for layer, source in zip(network.blocks, whisper.layers, strict=True):
        _copy_layer(layer, source)
        _narrow(layer, feed_forward_width, network, sample)
    return network


def _assign(linear: nn.Linear, weight: Tensor, bias: Tensor) -> None:
    linear.weight, linear.bias = nn.Parameter(weight.contiguous()), nn.Parameter(bias.contiguous())
    linear.out_features, linear.in_features = weight.shape


def _copy_layer(layer: Layer, source: Any) -> None:
    query, key, value = source.self_attn.q_proj, source.self_attn.k_proj, source.self_attn.v_proj
    _assign(
        layer.query_key_value,
        torch.cat([query.weight, key.weight, value.weight]),
        torch.cat([query.bias, torch.zeros_like(query.bias), value.bias]),
    )
    _assign(layer.attention_out, *source.self_attn.out_proj.parameters())
    layer.attention_norm.load_state_dict(source.self_attn_layer_norm.state_dict())
    layer.feed_forward_norm.load_state_dict(source.final_layer_norm.state_dict())
    _assign(layer.expand, *source.fc1.parameters())
    _assign(layer.contract, *source.fc2.parameters())


def _narrow(layer: Layer, width: int, network: Network, sample: Sequence[Tensor]) -> None:
    """Keep the units that move the output most, and refit them to stand in for Whisper's."""
    inputs = network.inputs_of(layer.contract, sample)
    units = functional.gelu(inputs)
    outputs = functional.linear(units, layer.contract.weight, layer.contract.bias)
    kept = (units.std(0) * layer.contract.weight.norm(dim=0)).argsort(descending=True)[:width]
    design = functional.pad(inputs[:, kept].relu(), (0, 1), value=1.0).double()
    ridge = 1e-4 * len(design) * torch.eye(design.shape[1])
    fit = torch.linalg.solve(design.T @ design + ridge, design.T @ outputs.double())
    _assign(layer.expand, layer.expand.weight[kept], layer.expand.bias[kept])
    _assign(layer.contract, fit[:-1].T.float(), fit[-1].float())
