"""Whisper's log-mel features, at one level whatever the input's gain."""

import functools

import numpy as np

from edgelid import api
from edgelid_plugins.frontends.mel_spectrum import MelSpectrum

RATE_HZ = 16_000
BANDS = 80
STRIDE = 4
"""Feature frames in each of the encoder's last frames."""
SILENCE = -0.7
"""The value of an empty band. It is always the same, and so is Whisper's padding."""
_MEAN_POWER = 0.04  # of speech at a usual level


@functools.cache
def _spectrum() -> MelSpectrum:
    return MelSpectrum(RATE_HZ, BANDS, 0, RATE_HZ / 2)


def whisper_features(samples: api.Samples) -> api.Floats:
    """Shaped (frames, bands). Silence fills the frames up to a multiple of `STRIDE`."""
    power = _spectrum().power(samples)
    power *= _MEAN_POWER / (power.mean() + 1e-20)
    features = np.full((-(-len(power) // STRIDE) * STRIDE, BANDS), SILENCE, np.float32)
    np.maximum(np.log10(power + 1e-20) / 4 + 1, SILENCE, out=features[: len(power)])
    return features
