"""What the network learns from: a freshly degraded clip, with what there is to find in it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from edgelid import api
from edgelid_plugins.recognizers.neural.settings import STRIDE
from edgelid_plugins.recognizers.neural.training import teacher
from edgelid_plugins.recognizers.neural.training.transcripts import Transcripts

NO_TARGET = -100  # the label that torch's cross-entropy ignores
_MAX_WHOLE_S = 15
_CROP_S = (1.0, 6.0)
_PHONES_PER_S = (10, 18)
_TEMPO_LIMITS = (0.85, 1.8)
_UNTRANSCRIBED_TEMPOS = (0.9, 1.4)
_CROPPED_SHARE = 0.25
_NON_SPEECH_SHARE = 0.06
_MUSIC_SHARE = 0.5  # of the non-speech
_OTHER_KEPT_SHARE = 0.55  # other languages have no phone targets, so they teach less
_JOINED_SHARE = 0.4
_MAX_JOINED_FRAMES = 1100


@dataclass(frozen=True)
class Item:
    features: np.ndarray
    teacher_rows: np.ndarray
    """For each output frame, its row in the teacher's table, or `NO_TARGET`."""
    phones: list[int] | None
    """None if unknown, and empty for a sound that is not speech."""
    languages: np.ndarray
    """For each output frame, its class, or `NO_TARGET`."""
    native_row: int = NO_TARGET
    """Its row among the teacher's language logits, if they are to be trusted."""

    def followed_by(self, other: "Item") -> "Item":
        return Item(
            np.concatenate([self.features, other.features]),
            np.concatenate([self.teacher_rows, other.teacher_rows]),
            [*(self.phones or ()), *(other.phones or ())],
            np.concatenate([self.languages, other.languages]),
        )


class ItemMaker:
    def __init__(
        self,
        data: api.TrainingSet,
        languages: Sequence[str],
        transcripts: Transcripts,
        lessons: teacher.Lessons,
        frame_labels: np.ndarray,
    ) -> None:
        """`frame_labels` are the model-labelled phones of the teacher's frames."""
        self._data = data
        self._transcripts = transcripts
        self._teacher_rows, self._native_rows = lessons.rows, lessons.native_rows
        self._frame_labels = frame_labels
        self.classes = [*languages, api.OTHER]
        for clip in api.with_progress(data.clips, "reading", len(data.clips)):
            data.samples(clip)  # decoded once here, rather than in every worker

    def draw(self, clips: int, rng: np.random.Generator) -> list[Item]:
        items: list[Item] = []
        may_join = False
        for clip in self._data.draw(clips, rng):
            if clip.language == api.OTHER and rng.random() > _OTHER_KEPT_SHARE:
                continue
            is_speech = rng.random() > _NON_SPEECH_SHARE
            item = self._speech(clip, rng) if is_speech else self._non_speech(rng)
            # A change of language midway stops the voice from choosing the phones.
            may_join = may_join and _can_join(items[-1], item) and rng.random() < _JOINED_SHARE
            items.append(items.pop().followed_by(item) if may_join else item)
            may_join = not may_join
        return items

    def _speech(self, clip: api.TrainingClip, rng: np.random.Generator) -> Item:
        transcribed = self._transcripts.columns.get(clip)
        rows = np.array(self._teacher_rows.get(clip, [NO_TARGET]))
        phones = transcribed or self._model_labelled(clip, rows)
        samples, rate_hz = self._data.samples(clip), self._data.rate_hz
        duration_s = len(samples) / rate_hz
        is_whole = transcribed and duration_s <= _MAX_WHOLE_S and rng.random() > _CROPPED_SHARE
        example = self._data.example(clip, rng, None if is_whole else rng.uniform(*_CROP_S))
        features = _at_tempo(example.inputs[0].frames, _tempo(len(phones), samples, rate_hz, rng))
        # Speed changes are undone by reading the teacher at each output frame's own time.
        centres = np.arange(STRIDE / 2, len(features), STRIDE)
        times_s = np.interp(centres, [0, len(features)], example.span_s)
        rows = rows.take((times_s / teacher.FRAME_S).astype(int), mode="clip")
        if not example.text:
            phones = self._model_labelled(clip, np.arange(rows[0], rows[-1] + 1))
        languages = np.full(len(rows), self.classes.index(clip.language))
        native_row = self._native_rows.get(clip, NO_TARGET)
        return Item(features, rows, phones or None, languages, native_row)

    def _model_labelled(self, clip: api.TrainingClip, rows: np.ndarray) -> list[int]:
        if clip.language == api.OTHER or clip not in self._teacher_rows:
            return []
        return [column for column in self._frame_labels[rows].tolist() if column]

    def _non_speech(self, rng: np.random.Generator) -> Item:
        radio = self._data.radio
        if radio.music and rng.random() < _MUSIC_SHARE:
            sound = radio.some_music(rng.uniform(*_CROP_S), rng)
        else:
            sound = api.non_speech(rng.uniform(0.4, 5), radio.rate_hz, radio.noises, rng)
        heard = radio.transmit(sound, rng) if rng.random() < 0.6 else sound
        features = _at_tempo(self._data.inputs_for(heard)[0].frames, 1)
        no_targets = np.full(len(features) // STRIDE, NO_TARGET)
        return Item(features, no_targets, [], no_targets)


def _can_join(first: Item, second: Item) -> bool:
    frames = len(first.features) + len(second.features)
    return bool(first.phones and second.phones) and frames < _MAX_JOINED_FRAMES


def _tempo(phones: int, samples: api.Samples, rate_hz: int, rng: np.random.Generator) -> float:
    """Brings every language to the same range of paces, or fast speech would mean Spanish."""
    if not phones:
        return rng.uniform(*_UNTRANSCRIBED_TEMPOS)
    block_samples = rate_hz // 10
    levels = np.resize(samples, (len(samples) // block_samples + 1, block_samples)).std(axis=1)
    speech_s = np.count_nonzero(levels > 0.06 * levels.max()) / 10
    return float(np.clip(rng.uniform(*_PHONES_PER_S) * speech_s / phones, *_TEMPO_LIMITS))


def _at_tempo(features: np.ndarray, tempo: float) -> np.ndarray:
    """Faster or slower speech at the same pitch, in whole output frames."""
    length = max(int(len(features) / tempo) // STRIDE, 1) * STRIDE
    return features.take((np.arange(length) * tempo).astype(int), axis=0, mode="clip")
