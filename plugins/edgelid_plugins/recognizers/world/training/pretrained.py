"""Fills the network with a Whisper's weights."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from edgelid import api
from edgelid_plugins.recognizers.world.training.network import Network

_WHISPERS_CODES = {"fil": "tl", "jv": "jw"}
_PROJECTIONS = {"query": "q_proj", "key": "k_proj", "value": "v_proj", "out": "out_proj"}
_FEED_FORWARD = {"0": "final_layer_norm", "1": "fc1", "3": "fc2"}


def load_whisper(name: str, languages: Sequence[str]) -> Network:
    """`name` is on the Hugging Face hub, or a folder in its layout. It still needs its padding."""
    from safetensors.torch import load_file
    from transformers.utils.hub import cached_file

    config = _generation_config(name)
    tokens = [config["lang_to_id"].get(f"<|{_WHISPERS_CODES.get(c, c)}|>") for c in languages]
    if None in tokens:
        unknown = languages[tokens.index(None)]
        raise api.EdgelidError(f"{name} does not know {unknown!r}. Take it out of the recipe.")
    stored = load_file(str(cached_file(name, "model.safetensors")))
    weights = {key.removeprefix("model."): tensor.float() for key, tensor in stored.items()}
    embeddings, start = weights["decoder.embed_tokens.weight"], config["decoder_start_token_id"]
    layers = sum(key.startswith("encoder") and key.endswith("fc1.bias") for key in weights)
    state = {
        "positions": weights["encoder.embed_positions.weight"],
        "start_token": embeddings[[start]] + weights["decoder.embed_positions.weight"][0],
        "language_head.1.weight": embeddings[tokens] - embeddings[tokens].mean(0),
    }
    for ours, theirs in _module_names(layers).items():
        for part in ("weight", "bias"):
            if (tensor := weights.get(f"{theirs}.{part}")) is not None:
                state[f"{ours}.{part}"] = tensor.mT.flatten(1) if tensor.ndim == 3 else tensor
    for depth in range(layers):
        state |= _merged_self_attention(weights, depth)
    network = Network(embeddings.shape[1], layers, len(languages))
    network.load_state_dict(network.state_dict() | state)
    return network.eval()


def whisper_languages(name: str) -> list[str]:
    ours = {theirs: code for code, theirs in _WHISPERS_CODES.items()}
    codes = [token.strip("<|>") for token in _generation_config(name)["lang_to_id"]]
    return sorted(ours.get(code, code) for code in codes)


def _generation_config(name: str) -> Any:
    from transformers.utils.hub import cached_file

    return json.loads(Path(str(cached_file(name, "generation_config.json"))).read_text("utf-8"))


def _module_names(layers: int) -> dict[str, str]:
    """Whisper's name for each of ours."""
    names = {
        "stem": "encoder.conv1",
        "downsample": "encoder.conv2",
        "encoder_norm": "encoder.layer_norm",
        "language_head.0": "decoder.layer_norm",
    }
    for side, attention in (("encoder", "self_attn"), ("decoder", "encoder_attn")):
        in_layer = {"attention.norm": f"{attention}_layer_norm"}
        in_layer |= {f"attention.{a}": f"{attention}.{b}" for a, b in _PROJECTIONS.items()}
        in_layer |= {f"feed_forward.{a}": b for a, b in _FEED_FORWARD.items()}
        in_layer |= {"self_attention.0": "self_attn_layer_norm"} if side == "decoder" else {}
        for depth in range(layers):
            names |= {
                f"{side}.{depth}.{a}": f"{side}.layers.{depth}.{b}" for a, b in in_layer.items()
            }
    return names


def _merged_self_attention(weights: Mapping[str, Tensor], depth: int) -> dict[str, Tensor]:
    value, value_bias, out, out_bias = (
        weights[f"decoder.layers.{depth}.self_attn.{projection}.{part}"]
        for projection in ("v_proj", "out_proj")
        for part in ("weight", "bias")
    )
    return {
        f"decoder.{depth}.self_attention.1.weight": out @ value,
        f"decoder.{depth}.self_attention.1.bias": torch.addmv(out_bias, out, value_bias),
    }
