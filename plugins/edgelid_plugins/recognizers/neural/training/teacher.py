"""What a larger Whisper hears in the clean audio, for the network to find in the degraded."""

import functools
import hashlib
import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edgelid import api
from edgelid_plugins.recognizers.world.features import (
    BANDS,
    RATE_HZ,
    SILENCE,
    STRIDE,
    whisper_features,
)
from edgelid_plugins.recognizers.world.training.network import IN_PAIRS, Network, pooled
from edgelid_plugins.recognizers.world.training.padding import unpadded
from edgelid_plugins.recognizers.world.training.pretrained import load_whisper, whisper_languages

FRAME_S = 0.04
_EARLIER_DEPTH = 2 / 3  # that layer knows more of the sounds, and the last more of the words
_AXES_PER_LAYER = 256
_PIECE_FRAMES = 1600  # of 10 ms; attention over longer pieces costs more and adds little
_LENGTH_STEP_FRAMES, _BATCH_FRAMES = 24, 2400
_PCA_CLIPS, _POSITION_CLIPS, _PRIOR_CLIPS = 400, 4000, 10
_PADDED_CLIPS, _PADDED_CLIP_FRAMES, _SILENCE_S = 4, 440, 0.16


@dataclass(frozen=True)
class Lessons:
    """By default there are none, as with no teacher."""

    frames: Tensor = field(default_factory=lambda: torch.zeros(1, 1))
    """Every clip's frames, on their principal axes."""
    rows: dict[api.TrainingClip, range] = field(default_factory=dict)
    language_logits: Tensor = field(default_factory=lambda: torch.zeros(1, 1))
    """Over all of Whisper's languages, for each clip."""
    native_rows: dict[api.TrainingClip, int] = field(default_factory=dict)
    """Only where Whisper agrees with the label: it takes an accent for the speaker's language."""


class Teacher:
    def __init__(self, name: str, clips: Sequence[api.TrainingClip], cache: Path) -> None:
        self._name = name
        self._clips = clips
        self._cache = cache / "teacher"
        self._cache.mkdir(parents=True, exist_ok=True)
        self._content_of = functools.cache(lambda path: hashlib.sha256(path.read_bytes()).digest())

    def lessons(self, languages: Sequence[str]) -> Lessons:
        self._hear_the_unheard()
        means = self._means_by_position()
        heard = (self._heard(clip)[0] for clip in self._spread(_PCA_CLIPS))
        sample = torch.cat([layers - means[:, _positions(layers)] for layers in heard], dim=1)
        projections = torch.stack([_projection(layer) for layer in sample])
        classes = [code if code in languages else api.OTHER for code in self._languages]
        frames, answers, rows, native_rows, start = [], [], {}, {}, 0
        for number, clip in enumerate(self._clips):
            layers, logits = self._heard(clip)
            projected = (layers - means[:, _positions(layers)]) @ projections
            frames.append(torch.cat(projected.unbind(), dim=1).bfloat16())
            answers.append(logits)
            rows[clip] = range(start, start := start + len(frames[-1]))
            if classes[logits.argmax()] == clip.language:
                native_rows[clip] = number
        return Lessons(torch.cat(frames), rows, torch.stack(answers), native_rows)

    def _means_by_position(self) -> Tensor:
        """An eighth of the variance is a frame's position, which a cropped clip cannot tell."""
        width = self._heard(self._clips[0])[0].shape[2]
        sums = torch.zeros(2, _PIECE_FRAMES // STRIDE, width)
        counts = torch.zeros(sums.shape[1], 1)
        for clip in self._spread(_POSITION_CLIPS):
            layers, _ = self._heard(clip)
            sums.index_add_(1, _positions(layers), layers)
            counts.index_add_(0, _positions(layers), torch.ones(layers.shape[1], 1))
        overall = sums.sum(1, keepdim=True) / counts.sum()
        return (sums + _PRIOR_CLIPS * overall) / (counts + _PRIOR_CLIPS)

    def _heard(self, clip: api.TrainingClip) -> tuple[Tensor, Tensor]:
        """Two layers, shaped (2, frames, width), and the language logits."""
        layers, logits = torch.load(self._file_of(clip))
        return layers.float(), logits

    def _file_of(self, clip: api.TrainingClip) -> Path:
        made_from = f"{self._name} {_EARLIER_DEPTH} {clip.start_s} {clip.end_s}".encode()
        digest = hashlib.sha256(made_from + self._content_of(clip.path)).hexdigest()
        return self._cache / f"{digest[:20]}.pt"

    def _hear_the_unheard(self) -> None:
        """Clips of one length go together, since reading the weights costs more than one clip."""
        unheard = [clip for clip in self._clips if not self._file_of(clip).exists()]
        waiting: dict[int, dict[Path, Tensor]] = defaultdict(dict)
        for clip in api.with_progress(unheard, "teacher", len(unheard)):
            features = _features(clip)
            length = _padded_length(len(features))
            waiting[length][self._file_of(clip)] = features
            if length * len(waiting[length]) >= _BATCH_FRAMES:
                self._hear(waiting.pop(length), length)
        for length, batch in waiting.items():
            self._hear(batch, length)

    def _hear(self, batch: Mapping[Path, Tensor], length: int) -> None:
        padded = torch.full((len(batch), length, BANDS), SILENCE, dtype=torch.bfloat16)
        for row, features in zip(padded, batch.values(), strict=True):
            row[: len(features)] = features
        pieces, answers = zip(*map(self._run, padded.split(_piece_length(length), 1)), strict=True)
        heard = zip(batch.items(), torch.cat(pieces, 2), torch.stack(answers).mean(0), strict=True)
        for (path, features), layers, logits in heard:
            unfinished = path.with_suffix(".part")
            torch.save((layers[:, : len(features) // STRIDE].clone(), logits.clone()), unfinished)
            unfinished.rename(path)

    def _spread(self, count: int) -> Sequence[api.TrainingClip]:
        return self._clips[:: len(self._clips) // count + 1]

    @functools.cached_property
    def _languages(self) -> list[str]:
        return whisper_languages(self._name)

    @functools.cached_property
    def _whisper(self) -> Network:
        shape = _PADDED_CLIP_FRAMES, BANDS
        sample = [np.resize(_features(c), shape) for c in self._spread(_PADDED_CLIPS)]
        whisper = load_whisper(self._name, self._languages)
        whisper = unpadded(whisper, torch.from_numpy(np.stack(sample)), _SILENCE_S).bfloat16()
        whisper.language_head.float()
        return whisper

    @torch.no_grad()
    def _run(self, features: Tensor) -> tuple[Tensor, Tensor]:
        whisper = self._whisper
        earlier: list[Tensor] = []
        layer = whisper.encoder[round(_EARLIER_DEPTH * len(whisper.encoder)) - 1]
        with layer.register_forward_hook(lambda _, __, output: earlier.append(output)):
            logits, last = whisper(features)
        layers = functional.layer_norm(earlier[0], last.shape[2:]), last
        count = features.shape[1] // STRIDE
        return torch.stack([pooled(frames, IN_PAIRS)[:, :count] for frames in layers], 1), logits


def _features(clip: api.TrainingClip) -> Tensor:
    audio = api.read_audio(clip.path, clip.start_s, clip.end_s)
    return torch.from_numpy(whisper_features(audio.resampled(RATE_HZ).samples))


def _padded_length(frames: int) -> int:
    return math.ceil(frames / _LENGTH_STEP_FRAMES) * _LENGTH_STEP_FRAMES


def _piece_length(padded_length: int) -> int:
    pieces = math.ceil(padded_length / _PIECE_FRAMES)
    return math.ceil(padded_length / pieces / STRIDE) * STRIDE


def _positions(layers: Tensor) -> Tensor:
    """Of each of a clip's frames, within the piece that Whisper heard."""
    frames = layers.shape[1]
    return torch.arange(frames) % (_piece_length(_padded_length(frames * STRIDE)) // STRIDE)


def _projection(frames: Tensor) -> Tensor:
    """Onto the principal axes of centred `frames`, half whitened, with unit mean square."""
    variances, axes = torch.linalg.eigh(torch.cov(frames.T))
    projection = axes[:, -_AXES_PER_LAYER:] * variances[-_AXES_PER_LAYER:].clamp(1e-6) ** -0.25
    return projection / (frames @ projection).std()
