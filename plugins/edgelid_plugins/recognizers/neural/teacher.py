"""What a larger Whisper hears in the clean audio, for the network to find in the degraded."""

import functools
import hashlib
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from edgelid import api
from edgelid_plugins.recognizers.neural.pretrained import load_whisper_encoder

FRAME_S = 0.04
TARGET_WIDTH = 256
_RATE_HZ = 16_000
_PIECE_FRAMES = 1600  # of 10 ms; attention over longer pieces costs more and adds little
_PCA_CLIPS = 400


class Teacher:
    def __init__(self, name: str, cache: Path) -> None:
        self._name = name
        self._cache = cache / "teacher"
        self._cache.mkdir(parents=True, exist_ok=True)

    def hear(self, path: Path) -> Tensor:
        """The encoder's last layer, shaped (frames, width), computed once for each recording."""
        key = hashlib.sha256(self._name.encode() + path.read_bytes()).hexdigest()[:20]
        cached = self._cache / f"{key}.npy"
        if not cached.exists():
            unfinished = cached.with_suffix(".part.npy")
            np.save(unfinished, self._encode(api.read_audio(path)).half().numpy())
            unfinished.rename(cached)
        return torch.from_numpy(np.load(cached)).float()

    def targets(self, clips: list[api.TrainingClip]) -> dict[Path, Tensor]:
        """Each clip's frames on their principal axes, half whitened, with unit mean square."""
        sample = torch.cat(
            [self.hear(clip.path) for clip in clips[:: len(clips) // _PCA_CLIPS + 1]]
        )
        mean = sample.mean(0)
        variances, axes = torch.linalg.eigh(torch.cov(sample.T))
        projection = axes[:, -TARGET_WIDTH:] * variances[-TARGET_WIDTH:].clamp(1e-6) ** -0.25
        projection /= ((sample - mean) @ projection).std()
        projection = functional.pad(projection, (0, TARGET_WIDTH - projection.shape[1]))
        return {
            clip.path: ((self.hear(clip.path) - mean) @ projection).bfloat16()
            for clip in api.with_progress(clips, "teacher", len(clips))
        }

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
            for layer in encoder.layers:
                x = layer(x, None)
            pieces.append(encoder.layer_norm(x)[0].float())
        frames = functional.avg_pool1d(torch.cat(pieces).T, 2).T
        return frames[: max(round(audio.duration_s / FRAME_S), 1)]
