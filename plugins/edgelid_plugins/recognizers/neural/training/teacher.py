"""What a larger Whisper hears in the clean audio, for the network to find in the degraded."""

import functools
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edgelid import api
from edgelid_plugins.recognizers.neural.network.pretrained import load_whisper_encoder

FRAME_S = 0.04
_EARLIER_DEPTH = 2 / 3  # that layer knows more of the sounds, and the last more of the words
_AXES_PER_LAYER = 256
_RATE_HZ = 16_000
_PIECE_FRAMES = 1600  # of 10 ms; attention over longer pieces costs more and adds little
_PCA_CLIPS = 400


class Teacher:
    def __init__(self, name: str, cache: Path) -> None:
        self._name = name
        self._cache = cache / "teacher"
        self._cache.mkdir(parents=True, exist_ok=True)

    def targets(
        self, clips: Sequence[api.TrainingClip]
    ) -> tuple[Tensor, dict[api.TrainingClip, range]]:
        """A table of every clip's frames on their principal axes, and each clip's rows in it."""
        sample = torch.cat([self.hear(c) for c in clips[:: len(clips) // _PCA_CLIPS + 1]], 1)
        means = sample.mean(1, keepdim=True)
        projections = torch.stack([_projection(layer) for layer in sample - means])
        table, rows, start = [], {}, 0
        for clip in api.with_progress(clips, "teacher", len(clips)):
            layers = (self.hear(clip) - means) @ projections
            table.append(torch.cat(layers.unbind(), dim=1).bfloat16())
            rows[clip] = range(start, start := start + len(table[-1]))
        return torch.cat(table), rows

    def hear(self, clip: api.TrainingClip) -> Tensor:
        """Two layers, shaped (2, frames, width), and computed once for each clip."""
        audio = api.read_audio(clip.path, clip.start_s, clip.end_s)
        made_from = f"{self._name} {_EARLIER_DEPTH}".encode() + audio.samples.tobytes()
        cached = self._cache / f"{hashlib.sha256(made_from).hexdigest()[:20]}.npy"
        if not cached.exists():
            unfinished = cached.with_suffix(".part.npy")
            np.save(unfinished, self._encode(audio).half().numpy())
            unfinished.rename(cached)
        return torch.from_numpy(np.load(cached)).float()

    @functools.cached_property
    def _whisper(self) -> tuple[Any, Any]:
        from transformers import WhisperFeatureExtractor

        extractor = WhisperFeatureExtractor.from_pretrained(self._name)
        return load_whisper_encoder(self._name).bfloat16(), extractor

    @torch.no_grad()
    def _encode(self, audio: api.Audio) -> Tensor:
        """Run the layers by hand, since the library insists on 30 s of padding."""
        encoder, extractor = self._whisper
        samples = audio.resampled(_RATE_HZ).samples
        # Whole half-seconds, since the math library compiles a kernel for each length.
        samples = np.pad(samples, (0, -len(samples) % (_RATE_HZ // 2)))
        mel = extractor(samples, sampling_rate=_RATE_HZ, padding="longest", truncation=False)
        features = torch.tensor(mel.input_features[0]).bfloat16()
        pieces = []
        for piece in features.tensor_split(-(-features.shape[1] // _PIECE_FRAMES), dim=1):
            x = functional.gelu(encoder.conv2(functional.gelu(encoder.conv1(piece[None])))).mT
            x = x + encoder.embed_positions.weight[: x.shape[1]]
            outputs = [x := layer(x, None) for layer in encoder.layers]
            earlier = outputs[round(_EARLIER_DEPTH * len(outputs)) - 1]
            normalised = [functional.layer_norm(earlier, x.shape[2:]), encoder.layer_norm(x)]
            pieces.append(torch.cat(normalised).float())
        pooled = functional.avg_pool1d(torch.cat(pieces, dim=1).mT, 2).mT
        return pooled[:, : max(round(audio.duration_s / FRAME_S), 1)]


def _projection(frames: Tensor) -> Tensor:
    """Onto the principal axes of centred `frames`, half whitened, with unit mean square."""
    variances, axes = torch.linalg.eigh(torch.cov(frames.T))
    projection = axes[:, -_AXES_PER_LAYER:] * variances[-_AXES_PER_LAYER:].clamp(1e-6) ** -0.25
    return projection / (frames @ projection).std()
