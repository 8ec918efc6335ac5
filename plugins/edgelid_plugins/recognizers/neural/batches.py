"""Training batches: clips of similar length, freshly degraded, with three kinds of target."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from edgelid import api
from edgelid_plugins.recognizers.neural import teacher
from edgelid_plugins.recognizers.neural.recognizer import STRIDE

NO_LANGUAGE = -100  # the label that torch's cross-entropy ignores
_MAX_WHOLE_S = 15
_CROP_S = (1.0, 6.0)
_PHONES_PER_S = (10, 18)
_TEMPO_LIMITS = (0.85, 1.8)
_UNTRANSCRIBED_TEMPOS = (0.9, 1.4)
_CROPPED_SHARE = 0.3
_NON_SPEECH_SHARE = 0.04
_OTHER_KEPT_SHARE = 0.45  # other languages have no phone targets, so they teach less
_MIN_PHONE_COUNT = 20
_POOL_CLIPS = 600


@dataclass(frozen=True)
class Item:
    features: np.ndarray
    language: int
    phones: list[int] | None
    """None if unknown, and empty for a sound that is not speech."""
    teacher_frames: Tensor | None


@dataclass(frozen=True)
class Batch:
    features: Tensor
    items: Sequence[Item]


class Batches:
    def __init__(
        self,
        data: api.TrainingSet,
        languages: Sequence[str],
        teacher_frames: Mapping[Path, Tensor],
        batch_s: float,
    ) -> None:
        self._data = data
        self._teacher_frames = teacher_frames
        self._batch_frames = batch_s * 100
        self.classes = [*languages, api.OTHER]
        lexicon = api.Lexicon()
        self._transcriptions = {
            clip.path: lexicon.transcribe(api.words_of(clip.text, clip.language))
            for clip in data.clips
            if clip.language != api.OTHER
        }
        counts = Counter(phone for phones in self._transcriptions.values() for phone in phones)
        self.phones = sorted(phone for phone, count in counts.items() if count >= _MIN_PHONE_COUNT)
        self._columns = {phone: column for column, phone in enumerate(self.phones, 1)}

    def endless(self, rng: np.random.Generator) -> Iterator[Batch]:
        while True:
            items = [
                self._non_speech(rng)
                if rng.random() < _NON_SPEECH_SHARE
                else self._speech(clip, rng)
                for clip in self._data.draw(_POOL_CLIPS, rng)
                if clip.language != api.OTHER or rng.random() < _OTHER_KEPT_SHARE
            ]
            groups: list[list[Item]] = [[]]
            for item in sorted(items, key=lambda item: -len(item.features)):
                if (
                    groups[-1]
                    and len(groups[-1]) * len(groups[-1][0].features) >= self._batch_frames
                ):
                    groups.append([])
                groups[-1].append(item)
            yield from (_stack(groups[index], rng) for index in rng.permutation(len(groups)))

    def _speech(self, clip: api.TrainingClip, rng: np.random.Generator) -> Item:
        phones = self._transcriptions.get(clip.path)
        samples, rate_hz = self._data.samples(clip), self._data.model.spec.rate_hz
        duration_s = len(samples) / rate_hz
        is_whole = phones and duration_s <= _MAX_WHOLE_S and rng.random() > _CROPPED_SHARE
        example = self._data.example(clip, rng, None if is_whole else rng.uniform(*_CROP_S))
        tempo = _tempo(len(phones or ()), samples, rate_hz, rng)
        features = _at_tempo(example.inputs[0].frames, tempo)
        columns = [self._columns[p] for p in phones or () if p in self._columns]
        teacher_frames = None
        if (heard := self._teacher_frames.get(clip.path)) is not None:
            # Speed changes are undone by reading the teacher at each output frame's own time.
            frames = np.arange(len(features) // STRIDE)
            times_s = np.interp((frames + 0.5) * STRIDE, [0, len(features)], example.span_s)
            teacher_frames = heard[(times_s / teacher.FRAME_S).astype(int).clip(0, len(heard) - 1)]
        language = self.classes.index(clip.language)
        return Item(
            features, language, columns if example.text and columns else None, teacher_frames
        )

    def _non_speech(self, rng: np.random.Generator) -> Item:
        radio = self._data.radio
        sound = api.non_speech(rng.uniform(0.4, 5), radio.rate_hz, radio.noises, rng)
        heard = radio.transmit(sound, rng) if rng.random() < 0.6 else sound
        return Item(self._data.inputs_for(heard)[0].frames, NO_LANGUAGE, [], None)


def _tempo(phones: int, samples: api.Samples, rate_hz: int, rng: np.random.Generator) -> float:
    """Brings every language to the same range of paces, or fast speech would mean Spanish."""
    if not phones:
        return rng.uniform(*_UNTRANSCRIBED_TEMPOS)
    block_samples = rate_hz // 10
    levels = np.resize(samples, (len(samples) // block_samples + 1, block_samples)).std(axis=1)
    speech_s = np.count_nonzero(levels > 0.06 * levels.max()) / 10
    return float(np.clip(rng.uniform(*_PHONES_PER_S) * speech_s / phones, *_TEMPO_LIMITS))


def _at_tempo(features: np.ndarray, tempo: float) -> np.ndarray:
    """Faster or slower speech at the same pitch."""
    return features[np.arange(0, len(features), tempo).astype(int).clip(max=len(features) - 1)]


def _stack(items: Sequence[Item], rng: np.random.Generator) -> Batch:
    # Few distinct lengths, since the math library compiles a kernel for each.
    length = -(-len(items[0].features) // (8 * STRIDE)) * 8 * STRIDE
    return Batch(
        torch.from_numpy(np.stack([_masked(i.features, length, rng) for i in items])), items
    )


def _masked(features: np.ndarray, length: int, rng: np.random.Generator) -> np.ndarray:
    """Pad with the clip's own quietest frames, and hide a few bands and moments."""
    quietest = np.argsort(features.mean(axis=1))[:10]
    padded = np.concatenate([features, features[rng.choice(quietest, length - len(features))]])
    mean = features.mean(axis=0)
    low = rng.integers(len(mean))
    bands = slice(low, low + rng.integers(8))
    padded[:, bands] = mean[bands]
    for start in rng.integers(length, size=rng.poisson(length / 120)):
        padded[start : start + rng.integers(12)] = mean
    if rng.random() < 0.25:  # the holes that a starved codec leaves in the upper bands
        floor = features.min()
        for start in rng.integers(length, size=length // 15):
            low = rng.integers(len(mean) // 2, len(mean))
            padded[start : start + rng.integers(4, 16), low : low + rng.integers(2, 8)] = floor
    return padded
