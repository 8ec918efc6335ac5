"""A radio channel unlike any that the models were trained on."""

import numpy as np

from edgelid.audio.samples import Samples
from edgelid.training import effects

RATE_HZ = 8000
_MISTUNING_HZ = 120
_ECHO_S, _ECHO_GAIN = 0.035, 0.5
_WHINE_HZ, _WHINE_SNR_DB = (400, 1200, 2000), 18
_BAND_HZ = 450, 2600


def through_odd_channel(samples: Samples, rng: np.random.Generator) -> Samples:
    """A mistuned sideband receiver, a second transmitter's echo, and an alternator's whine."""
    size, times_s = effects.fft_size(len(samples)), np.arange(RATE_HZ) / RATE_HZ
    spectrum = np.roll(np.fft.rfft(samples, size), round(_MISTUNING_HZ * size / RATE_HZ))
    shifted = np.fft.irfft(spectrum)[: len(samples)].astype(np.float32)
    echoed = shifted + _ECHO_GAIN * np.pad(shifted, (round(_ECHO_S * RATE_HZ), 0))[: len(shifted)]
    whine = np.sin(2 * np.pi * np.outer(times_s, _WHINE_HZ)).sum(axis=1)
    hz, (low_hz, high_hz) = np.linspace(1, RATE_HZ / 2, 257), _BAND_HZ
    band = ((1 + (low_hz / hz) ** 10) * (1 + (hz / high_hz) ** 20)) ** -0.5
    heard = effects.shape_spectrum(effects.add_noise(echoed, whine, _WHINE_SNR_DB, rng), band)
    return 0.5 * heard / np.abs(heard).max()
