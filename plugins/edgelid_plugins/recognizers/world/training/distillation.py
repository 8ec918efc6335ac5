"""The student hears the radio, and learns what two Whispers make of the clean audio."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from edgelid_plugins.recognizers.world.features import STRIDE
from edgelid_plugins.recognizers.world.settings import WorldSettings
from edgelid_plugins.recognizers.world.training.batches import COPIES, Batch
from edgelid_plugins.recognizers.world.training.network import IN_PAIRS, Network, pooled

_TEMPERATURE = 2.0  # lets the languages that have no clips be taught by their small shares
_LABEL_NATS = 2.0
_ENGLISH_LABEL_NATS = 6.0  # Whisper takes an accent for the speaker's own language
_WARM_UP_SHARE = 0.05
_PROJECTION_RATE = 2e-3


class Targets(NamedTuple):
    logits: Tensor
    teacher_frames: Tensor
    base_frames: Tensor


class Teachers:
    def __init__(self, teacher: Network, base: Network, languages: Sequence[str]) -> None:
        self._teacher, self._base = teacher, base
        nats = [_ENGLISH_LABEL_NATS if code == "en" else _LABEL_NATS for code in languages]
        # The last row is that of `UNLABELLED`.
        self._label_bonus = functional.pad(torch.tensor(nats).diag(), (0, 0, 0, 1))

    @torch.no_grad()
    def targets(self, batch: Batch) -> Targets:
        taught, base = self._teacher(batch.clean), self._base(batch.clean)
        count = batch.clean.shape[1] // STRIDE
        frames = [pooled(each.frames, IN_PAIRS)[:, :count].float() for each in (taught, base)]
        logits = taught.logits + self._label_bonus[batch.labels]
        return Targets(*(torch.cat([each] * COPIES) for each in (logits, *frames)))


class Student(nn.Module):
    def __init__(self, network: Network, teacher_width: int, settings: WorldSettings) -> None:
        super().__init__()
        self.network, self._settings = network, settings
        self.projection = nn.Linear(network.stem.out_features, teacher_width)
        nn.init.zeros_(self.projection.weight)
        network.decoder.requires_grad_(False)
        network.language_head.requires_grad_(False)
        self._rates = settings.learning_rate, _PROJECTION_RATE
        groups = [{"params": part.parameters()} for part in (network, self.projection)]
        self.optimiser = torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True)

    def loss(self, batch: Batch, targets: Targets) -> Tensor:
        # In pairs is cheaper, and what is learnt carries over to the full rate.
        logits, frames = self.network(batch.degraded, IN_PAIRS)
        frames = frames[:, : targets.base_frames.shape[1]]
        said, taught = ((each / _TEMPERATURE).log_softmax(1) for each in (logits, targets.logits))
        answer = functional.kl_div(said, taught, reduction="batchmean", log_target=True)
        settings = self._settings
        return (
            settings.answer_weight * answer
            + settings.teacher_frames_weight
            * _error(self.projection(frames), targets.teacher_frames)
            + settings.base_frames_weight * _error(frames, targets.base_frames)
        )

    def learn(self, loss: Tensor, progress: float) -> None:
        """`progress` runs from 0 to 1 over the tuning."""
        share = min(progress / _WARM_UP_SHARE, (1 + math.cos(math.pi * progress)) / 2)
        for group, rate in zip(self.optimiser.param_groups, self._rates, strict=True):
            group["lr"] = share * rate
        self.optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(self.parameters(), 1.0)
        self.optimiser.step()


def _error(frames: Tensor, wanted: Tensor) -> Tensor:
    """The share of the variance that is missed."""
    return functional.mse_loss(frames.float(), wanted) / wanted.var((0, 1)).mean()
