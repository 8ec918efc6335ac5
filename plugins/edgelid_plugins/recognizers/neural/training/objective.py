"""What the network is scored on: phones, the teacher's frames and, lightly, the language."""

import random

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from edgelid_plugins.recognizers.neural.chunks import LONGEST_CHUNK_FACTOR, attention_mask
from edgelid_plugins.recognizers.neural.network.encoder import Network, Prediction
from edgelid_plugins.recognizers.neural.settings import STRIDE, NeuralSettings
from edgelid_plugins.recognizers.neural.training.batches import Batch
from edgelid_plugins.recognizers.neural.training.items import NO_TARGET
from edgelid_plugins.recognizers.neural.training.teacher import Lessons

_FRAMES_PER_MASK, _MAX_MASK_FRAMES, _MAX_MASK_BANDS = 120, 11, 7
_RANDOM_CHUNK_SHARE = 0.2
_MAX_START_FRAME = 1500
_LOGIT_PENALTY = 0.002  # keeps the head from growing sure of its training clips
_TEMPERATURE = 2.0  # brings out which languages the teacher finds alike


class Objective(nn.Module):
    teacher_frames: Tensor
    teacher_logits: Tensor

    def __init__(self, network: Network, lessons: Lessons, settings: NeuralSettings) -> None:
        super().__init__()
        self.network = network
        self._settings = settings
        for block in network.blocks:
            block.dropout.p = settings.dropout
        self.to_teacher = nn.Linear(network.stem.out_features, lessons.frames.shape[1])
        self.to_posterior = nn.Linear(network.stem.out_features, lessons.language_logits.shape[1])
        self.register_buffer("teacher_frames", lessons.frames, persistent=False)
        self.register_buffer("teacher_logits", lessons.language_logits, persistent=False)

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        """The losses, each times its weight."""
        features = _spec_augment(self._tensor(batch.features).float())
        mask = self._tensor(self._random_mask(features.shape[1] // STRIDE))
        start = random.choice([0, random.randrange(_MAX_START_FRAME)])  # as late in a long call
        with torch.autocast(features.device.type, torch.bfloat16):
            prediction = self.network(features, mask, start)
            imitation = self.to_teacher(prediction.hidden)
        settings, languages = self._settings, self._tensor(batch.languages)
        return {
            "phones": self._phone_loss(prediction.phone_log_posteriors, batch),
            "teacher": settings.teacher_weight * self._teacher_loss(imitation, batch),
            "language": settings.language_weight * language_loss(prediction, languages),
            "posterior": settings.posterior_weight * self._posterior_loss(prediction, batch),
        }

    def _random_mask(self, frames: int) -> np.ndarray:
        """Mostly the chunks that it will run on. Longer ones teach it what to listen for."""
        chunk_frames = self._settings.chunk_frames
        if random.random() < _RANDOM_CHUNK_SHARE:
            shortest, longest = chunk_frames // 2 + 1, LONGEST_CHUNK_FACTOR * chunk_frames
            chunk_frames = random.randint(shortest, longest)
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
        errors = (imitation - self.teacher_frames[rows.clamp(0)]).square().mean(-1)
        return _mean_where(rows != NO_TARGET, errors.float())

    def _posterior_loss(self, prediction: Prediction, batch: Batch) -> Tensor:
        """Telling the other languages from each other shows what they have in common."""
        rows = self._tensor(batch.native_rows)
        said = self.to_posterior(prediction.pooled(prediction.hidden)).log_softmax(1)
        taught = (self.teacher_logits[rows.clamp(0)] / _TEMPERATURE).log_softmax(1)
        divergences = functional.kl_div(said, taught, reduction="none", log_target=True).sum(1)
        return _mean_where(rows != NO_TARGET, divergences)

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self.teacher_frames.device, non_blocking=True)


def language_loss(prediction: Prediction, languages: Tensor) -> Tensor:
    """At every frame, on the votes since its language began, as an early decision has them."""
    counted = (languages[:, :, None] == languages[:, None]).tril() * prediction.vote_weights.mT
    logits = counted @ prediction.language_votes.float() / counted.sum(2, keepdim=True)
    losses = functional.cross_entropy(logits.mT, languages, reduction="none")
    losses = losses + _LOGIT_PENALTY * logits.square().mean(2)
    return prediction.pooled(losses[..., None]).mean()


def _mean_where(is_counted: Tensor, values: Tensor) -> Tensor:
    return (values * is_counted).sum() / is_counted.sum().clamp(1)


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
