"""Keeps tones and noise from being given a language, where the acoustic model cannot."""

from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta

from edgelid import api
from edgelid_plugins.recognizers.gmm_hmm.moments import with_moments

_NON_SPEECH_S = (0.5, 6.0)
_MAX_FRAMES = 100_000
_MIN_FRAMES = 10
_VARIANCE_FLOOR = 0.01  # as a share of the variance of all frames


class SpeechDetector(api.Scorer):
    """Measures how much of the audio is speech, by a mixture for speech and one for other sounds.

    It gives no scores. A classifier believes whichever of its inputs heard the least speech.
    """

    class Settings(api.Settings):
        gaussians: Annotated[int, Meta(gt=0)] = 64
        smoothing_s: Annotated[float, Meta(ge=0.05)] = 1.0

    settings: Settings

    def fit(self, data: api.TrainingSet, folder: Path) -> None:
        rng = np.random.default_rng(data.seed)
        speech = [example.inputs[0].frames for example in data.examples()]
        sounds = [self._non_speech(data, rng) for _ in speech]
        api.save_arrays(
            folder / "mixtures.npz",
            speech=self._fit_mixture(np.concatenate(speech), rng),
            sounds=self._fit_mixture(np.concatenate(sounds), rng),
        )

    def load(self, folder: Path) -> None:
        self._forms = api.load_arrays(folder / "mixtures.npz")

    def run(self, features: api.Features) -> api.Scores:
        moments = with_moments(features.frames).T
        speech, sounds = (
            (self._forms[name] @ moments).max(axis=0) for name in ("speech", "sounds")
        )
        # Frames vote, since a few that neither mixture knows would swamp a sum of likelihoods.
        span = np.ones(min(len(speech), round(self.settings.smoothing_s / features.frame_s)))
        votes = np.convolve(np.sign(speech - sounds), span, "same")
        return api.Scores({}, int(np.count_nonzero(votes > 0)) * features.frame_s)

    def _non_speech(self, data: api.TrainingSet, rng: "np.random.Generator") -> api.Floats:
        sound = api.non_speech(rng.uniform(*_NON_SPEECH_S), self.rate_hz, data.radio.noises, rng)
        if rng.random() < 0.5:
            sound = data.radio.transmit(sound, rng)
        return data.inputs_for(sound)[0].frames

    def _fit_mixture(self, frames: api.Floats, rng: "np.random.Generator") -> np.ndarray:
        from edgelid_plugins.recognizers.gmm_hmm.training.mixture import Mixture

        moments = with_moments(rng.permutation(frames)[:_MAX_FRAMES])
        min_variance = _VARIANCE_FLOOR * frames.var(axis=0) + 1e-8
        mixture = Mixture.single(moments, min_variance)
        mixture = mixture.grown(self.settings.gaussians, moments, min_variance, _MIN_FRAMES)
        return mixture.linear_form().astype(np.float32)
