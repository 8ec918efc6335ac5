"""Sums up the silence that pads a clip to 30 s, so that it need never be run again."""

import copy
from contextlib import ExitStack

import torch
from torch import Tensor
from torch.nn import functional

from edgelid_plugins.frontends.mel_spectrum import FRAME_S
from edgelid_plugins.recognizers.world.features import STRIDE
from edgelid_plugins.recognizers.world.training.network import (
    PADDED_FRAMES,
    Attention,
    CrossAttention,
    Network,
)

_CLUSTERS = 24
_K_MEANS_STEPS = 12


@torch.no_grad()
def unpadded(whisper: Network, features: Tensor, silence_s: float) -> Network:
    """A copy that runs only `silence_s` of the padding. `features` are of a few clips."""
    network = copy.deepcopy(whisper)
    silent_frames = round(silence_s / FRAME_S / STRIDE) * STRIDE
    first_left_out = (features.shape[1] + silent_frames) // 2
    attended = _attended_frames(network, features)
    for attention, frames in attended.items():
        padding = frames[:, first_left_out:].flatten(0, 1)[None]
        [keys], [values] = map(
            attention.by_head, (attention.key(padding), attention.value(padding))
        )
        members = _k_means(keys)
        log_sizes = (members.sum(2) / len(features)).clamp(1e-6).log()
        attention.set_padding(_means(members, keys), _means(members, values), log_sizes)
    network.silent_frames = silent_frames
    return network


def _attended_frames(network: Network, features: Tensor) -> dict[Attention, Tensor]:
    """What each attention, in order, takes its keys and values from when the padding is run."""
    attended: dict[Attention, Tensor] = {}

    def note(attention: Attention, inputs: tuple[Tensor, ...]) -> None:
        is_cross = isinstance(attention, CrossAttention)
        attended[attention] = inputs[1] if is_cross else attention.norm(inputs[0])

    network.silent_frames = PADDED_FRAMES - features.shape[1]
    with ExitStack() as hooks:
        for module in network.modules():
            if isinstance(module, Attention):
                hooks.enter_context(module.register_forward_pre_hook(note))
        network(features)
    return attended


def _k_means(keys: Tensor) -> Tensor:
    """Which keys are in each cluster, shaped (heads, clusters, keys)."""
    centres = keys[:, torch.linspace(0, keys.shape[1] - 1, _CLUSTERS).long()]
    for _ in range(_K_MEANS_STEPS):
        members = functional.one_hot(torch.cdist(keys, centres).argmin(2), _CLUSTERS).mT.float()
        centres = _means(members, keys)
    return members


def _means(members: Tensor, vectors: Tensor) -> Tensor:
    return members @ vectors / members.sum(2, keepdim=True).clamp(1)
