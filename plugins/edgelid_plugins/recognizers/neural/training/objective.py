"""What the network is scored on: phones, the teacher's frames and, lightly, the language."""

import random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from edgelid_plugins.recognizers.neural.chunks import attention_mask
from edgelid_plugins.recognizers.neural.network.encoder import Network
from edgelid_plugins.recognizers.neural.settings import STRIDE, NeuralSettings
from edgelid_plugins.recognizers.neural.training.batches import Batch
from edgelid_plugins.recognizers.neural.training.items import NO_TARGET

_FRAMES_PER_MASK, _MAX_MASK_FRAMES, _MAX_MASK_BANDS = 120, 11, 7
_RANDOM_CHUNK_SHARE = 0.3
_MAX_START_FRAME = 1500
_LOGIT_PENALTY = 0.002  # keeps the head from growing sure of its training clips


class Objective(nn.Module):
    teacher_table: Tensor

    def __init__(self, network: Network, teacher_table: Tensor, settings: NeuralSettings) -> None:
        super().__init__()
        self.network = network
        self._settings = settings
        for block in network.blocks:
            block.dropout.p = settings.dropout
        self.to_teacher = nn.Linear(network.stem.out_features, teacher_table.shape[1])
        self.register_buffer("teacher_table", teacher_table, persistent=False)

    def forward(self, batch: Batch) -> Tensor:
        """The phone, teacher and language losses."""
        features = _spec_augment(self._tensor(batch.features).float())
        mask = self._tensor(self._random_mask(features.shape[1] // STRIDE))
        start = random.choice([0, random.randrange(_MAX_START_FRAME)])  # as late in a long call
        with torch.autocast(features.device.type, torch.bfloat16):
            prediction = self.network(features, mask, start)
            imitation = self.to_teacher(prediction.hidden)
        return torch.stack(
            [
                self._phone_loss(prediction.phone_log_posteriors, batch),
                self._teacher_loss(imitation.float(), batch),
                self._language_loss(prediction.language_logits, batch),
            ]
        )

    def _random_mask(self, frames: int) -> np.ndarray:
        """Mostly the chunks that it will run on. Longer ones teach it what to listen for."""
        chunk_frames = self._settings.chunk_frames
        if random.random() < _RANDOM_CHUNK_SHARE:
            chunk_frames = random.randint(chunk_frames // 2 + 1, 5 * chunk_frames)
        return attention_mask(frames, 0, chunk_frames, self._settings.context_frames)

    def _phone_loss(self, log_posteriors: Tensor, batch: Batch) -> Tensor:
        """CTC, per frame of the whole batch."""
        if not batch.phones:
            return log_posteriors.new_zeros(())
        rows, frames, _ = log_posteriors.shape
        columns = [column for phones in batch.phones.values() for column in phones]
        loss = functional.ctc_loss(
            log_posteriors[self._tensor(np.array(list(batch.phones)))].transpose(0, 1),
            self._tensor(np.array(columns, int)),
            torch.full((len(batch.phones),), frames),
            torch.tensor([len(phones) for phones in batch.phones.values()]),
            reduction="sum",
            zero_infinity=True,
        )
        return 3 * loss / (rows * frames)

    def _teacher_loss(self, imitation: Tensor, batch: Batch) -> Tensor:
        rows = self._tensor(batch.teacher_rows)
        errors = (imitation - self.teacher_table[rows.clamp(0)]).square().mean(-1)
        has_target = rows != NO_TARGET
        return (errors * has_target).sum() / has_target.sum().clamp(1)

    def _language_loss(self, logits: Tensor, batch: Batch) -> Tensor:
        losses = functional.cross_entropy(logits, self._tensor(batch.languages), reduction="none")
        return losses.mean() + _LOGIT_PENALTY * logits.square().mean()

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.teacher_table.device, non_blocking=True)


def _spec_augment(features: Tensor) -> Tensor:
    """SpecAugment: mask a few moments and a few bands of each row."""
    rows, frames, bands = features.shape

    def masks(count: int, size: int, max_width: int) -> Tensor:
        start, width = torch.rand(2, rows, count, 1, device=features.device)
        offsets = torch.arange(size, device=features.device) - start * size
        return ((offsets >= 0) & (offsets < width * max_width)).any(1)

    moments = masks(max(round(frames / _FRAMES_PER_MASK), 1), frames, _MAX_MASK_FRAMES)
    is_hidden = moments[:, :, None] | masks(1, bands, _MAX_MASK_BANDS)[:, None]
    return torch.where(is_hidden, features.mean(1, keepdim=True), features)
