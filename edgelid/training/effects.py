"""The things that a radio does to a signal, one at a time."""

import io
from typing import Any

import numpy as np
import soundfile
import soxr

from edgelid.audio.samples import Samples
from edgelid.plugin.training_set import Rng

_BLOCK_SAMPLES = 512
_TELEPHONE_CODECS = ["ULAW", "ALAW", "GSM610", "IMA_ADPCM"]
_MP3_DELAY_SAMPLES = 1105  # frames this small have no room for the tag that would hide it


def change_speed(samples: Samples, factor: float) -> Samples:
    """Play faster and higher, or slower and lower, as another speaker might."""
    return soxr.resample(samples, factor, 1, "LQ")


def rms(samples: Samples) -> float:
    return float(np.sqrt(np.mean(np.square(samples)))) + 1e-9


def add_noise(samples: Samples, noise: Samples, snr_db: float, rng: Rng) -> Samples:
    noise = np.resize(np.roll(noise, rng.integers(len(noise))), len(samples))
    return samples + noise * (rms(samples) / rms(noise) * 10 ** (-snr_db / 20))


def fft_size(length: int) -> int:
    return -(-length // 4096) * 4096


def shape_spectrum(samples: Samples, gains: np.ndarray) -> Samples:
    """Apply `gains`, spread evenly from 0 Hz to half the sample rate."""
    spectrum = np.fft.rfft(samples, fft_size(len(samples)))
    spectrum *= np.interp(np.linspace(0, len(gains) - 1, len(spectrum)), range(len(gains)), gains)
    return np.fft.irfft(spectrum)[: len(samples)].astype(np.float32, copy=False)


def overdrive(samples: Samples, rng: Rng) -> Samples:
    driven = samples * (10 ** rng.uniform(-1.2, -0.05) / rms(samples))
    return np.tanh(driven) if rng.random() < 0.7 else driven.clip(-1, 1)


def compress(samples: Samples, rng: Rng) -> Samples:
    """Automatic gain control, which lifts the quiet sounds."""
    if rng.random() < 0.35:
        return samples
    levels = _blocks(samples).std(axis=1) + rms(samples) * rng.uniform(0.05, 0.4)
    return samples * _stretch(levels ** -rng.uniform(0.3, 0.9), len(samples))


def through_mp3(samples: Samples, rate_hz: int, rng: Rng) -> Samples:
    """As recorders and web streams keep radio. At 8 kHz, that is 8 kbit/s or sometimes 16."""
    quality = {"compression_level": rng.uniform(0.88, 0.99), "bitrate_mode": "CONSTANT"}
    decoded = _coded_and_decoded(samples, rate_hz, format="MP3", **quality)
    has_delay = len(decoded) >= len(samples) + _MP3_DELAY_SAMPLES
    return np.resize(decoded[_MP3_DELAY_SAMPLES * has_delay :], len(samples))


def through_telephone_codec(samples: Samples, rate_hz: int, rng: Rng) -> Samples:
    codec = rng.choice(_TELEPHONE_CODECS)
    return np.resize(
        _coded_and_decoded(samples, rate_hz, format="WAV", subtype=codec), len(samples)
    )


def _coded_and_decoded(samples: Samples, rate_hz: int, **coding: Any) -> Samples:
    coded = io.BytesIO()
    soundfile.write(coded, samples, rate_hz, **coding)
    coded.seek(0)
    return soundfile.read(coded, 2 * len(samples) + 2 * _MP3_DELAY_SAMPLES, dtype="float32")[0]


def slow_gain(length: int, rng: Rng) -> Samples:
    return _stretch(10 ** rng.normal(0, 0.2, 2 + length // 4000), length)


def _stretch(points: np.ndarray, length: int) -> Samples:
    positions = np.linspace(-0.5, len(points) - 0.5, length)
    return np.interp(positions, range(len(points)), points).astype(np.float32)


def _blocks(samples: Samples) -> Samples:
    return np.resize(samples, (max(len(samples) // _BLOCK_SAMPLES, 1), _BLOCK_SAMPLES))


def long_term_spectrum(samples: Samples) -> np.ndarray:
    power = (np.abs(np.fft.rfft(_blocks(samples) * np.hanning(_BLOCK_SAMPLES))) ** 2).mean(axis=0)
    # Smoothed, so that one voice's harmonics are not imposed on another.
    return np.convolve(power, np.hanning(13), "same") + 1e-12


def quiet_parts(recording: Samples) -> Samples:
    blocks = _blocks(recording)
    levels = blocks.std(axis=1)
    return blocks[levels <= np.quantile(levels, 0.08)].ravel()
