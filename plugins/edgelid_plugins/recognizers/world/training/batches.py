"""Stretches of speech, each both as it was recorded and as a radio would give it."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import soxr
import torch
from torch import Tensor

from edgelid import api
from edgelid_plugins.recognizers.world.features import RATE_HZ, whisper_features

UNLABELLED = -1
COPIES = 2
"""Degraded copies of each stretch, since the teachers cost more than the student."""
_DURATIONS_S = (1.2, 2.0, 2.8, 3.6, 3.6, 4.4, 4.4, 4.4, 6.0, 8.0, 10.0)
_SPEED_RANGE = (0.86, 1.18)
_RADIO_SHARE = 0.7
_NARROW_RATE_HZ = 8000
_NARROW_SHARE_OF_RADIO, _NARROW_SHARE_OF_CLEAN = 0.7, 0.15


class Batch(NamedTuple):
    clean: Tensor
    """Features, shaped (clips, frames, bands)."""
    degraded: Tensor
    """All of the clips, then all of them again for each further copy."""
    labels: Tensor
    """Each clip's place among the languages, or `UNLABELLED`."""


class Batches:
    """Each step's batch depends only on its number, so that a stopped run can resume."""

    def __init__(self, data: api.TrainingSet, languages: Sequence[str], batch_s: float) -> None:
        self._data, self._batch_s = data, batch_s
        self._labels = {language: place for place, language in enumerate(languages)}
        by_language = defaultdict(list)
        for clip in data.clips:
            by_language[clip.language].append(clip)
        self._clips = list(by_language.values())
        weights = [np.array([clip.weight for clip in clips]) for clips in self._clips]
        self._clip_chances = [each / each.sum() for each in weights]
        # Drawn evenly, a language of three clips would be learnt by heart.
        chances = np.sqrt([each.sum() for each in weights])
        self._language_chances = chances / chances.sum()

    def at(self, step: int) -> Batch:
        rng = np.random.default_rng([self._data.seed, step])
        duration_s = rng.choice(_DURATIONS_S)
        return self.draw(round(self._batch_s / max(duration_s, 3)), duration_s, rng)

    def draw(self, count: int, duration_s: float, rng: np.random.Generator) -> Batch:
        groups = rng.choice(len(self._clips), count, p=self._language_chances)
        clean = [self._speech(group, round(duration_s * RATE_HZ) - 1, rng) for group in groups]
        degraded = [self._degraded(samples, rng) for samples in clean * COPIES]
        labels = [self._labels.get(self._clips[group][0].language, UNLABELLED) for group in groups]
        return Batch(_features(clean), _features(degraded), torch.tensor(labels))

    def _speech(self, group: int, length: int, rng: np.random.Generator) -> api.Samples:
        """A short clip is followed by others in its language."""
        speed, clips = rng.uniform(*_SPEED_RANGE), self._clips[group]
        needed, samples = int(length * speed), np.zeros(0, np.float32)
        while len(samples) < needed:
            more = self._data.samples(clips[rng.choice(len(clips), p=self._clip_chances[group])])
            samples = np.concatenate([samples, more / (more.std() + 1e-9)])
        start = rng.integers(len(samples) - needed + 1)
        return np.resize(soxr.resample(samples[start : start + needed], speed, 1, "MQ"), length)

    def _degraded(self, samples: api.Samples, rng: np.random.Generator) -> api.Samples:
        is_radio = rng.random() < _RADIO_SHARE
        audio = api.Audio(self._data.radio.transmit(samples, rng) if is_radio else samples, RATE_HZ)
        if rng.random() < (_NARROW_SHARE_OF_RADIO if is_radio else _NARROW_SHARE_OF_CLEAN):
            audio = audio.resampled(_NARROW_RATE_HZ).resampled(RATE_HZ)
        return np.resize(audio.samples, len(samples))


def _features(clips: Sequence[api.Samples]) -> Tensor:
    return torch.from_numpy(np.stack([whisper_features(samples) for samples in clips]))
