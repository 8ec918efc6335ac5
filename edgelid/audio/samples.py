"""Audio as every stage sees it: mono float32, with full scale at 1."""

from contextlib import suppress
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import soxr
from numpy.typing import ArrayLike, NDArray

from edgelid.errors import EdgelidError

Floats = NDArray[np.float32]
Samples = Floats

MIN_RATE_HZ = 4_000
MAX_RATE_HZ = 384_000
MAX_CHANNELS = 32
# Floats scaled like 32-bit integers are still audio; beyond that, squares overflow.
_MAX_AMPLITUDE = 2.0**32


@dataclass(frozen=True)
class Audio:
    samples: Samples
    rate_hz: int

    @property
    def duration_s(self) -> float:
        return len(self.samples) / self.rate_hz

    def resampled(self, rate_hz: int) -> "Audio":
        if rate_hz == self.rate_hz:
            return self
        return Audio(soxr.resample(self.samples, self.rate_hz, rate_hz), rate_hz)


def check_rate(rate_hz: float) -> None:
    if not (isinstance(rate_hz, Real) and MIN_RATE_HZ <= rate_hz <= MAX_RATE_HZ):
        raise EdgelidError(
            f"A sample rate of {rate_hz!r} Hz cannot be used. "
            f"Give audio at {MIN_RATE_HZ} to {MAX_RATE_HZ} Hz."
        )


def check_channels(channels: int) -> None:
    if not 1 <= channels <= MAX_CHANNELS:
        raise EdgelidError(
            f"Audio in {channels} channels cannot be used. Give 1 to {MAX_CHANNELS}."
        )


def to_mono(samples: ArrayLike) -> Samples:
    """Convert floats or integers shaped (frames,) or (frames, channels)."""
    array = _numbers(samples)
    if array.ndim != 1 and not (array.ndim == 2 and 0 < array.shape[1] <= MAX_CHANNELS):
        raise EdgelidError(
            f"Samples shaped {array.shape} are not audio. Pass (frames,) or (frames, channels)."
        )
    floats = array.astype(np.float32, copy=False)
    if array.dtype.kind != "f":
        # Lists of Python integers arrive as int64, and hold 16-bit audio.
        full_scale = 2.0 ** (8 * array.itemsize - 1 if array.itemsize <= 4 else 15)
        floats = floats / full_scale - (array.dtype.kind == "u")
    if not np.abs(floats).max(initial=0) <= _MAX_AMPLITUDE:
        raise EdgelidError("The audio holds NaN or infinite samples. Mend or remove them.")
    return floats if floats.ndim == 1 else _mix(floats)


def _numbers(samples: ArrayLike) -> NDArray[Any]:
    with suppress(ValueError):  # rows of unequal lengths
        array = np.asarray(samples)
        # numpy would take each byte of 16-bit audio for a sample.
        is_bytes = isinstance(samples, bytearray | memoryview) and array.itemsize == 1
        if array.dtype.kind in "fiu" and not is_bytes:
            return array
    raise EdgelidError(
        "Those samples are not audio. Pass an array of real numbers; for raw PCM, "
        'numpy.frombuffer(data, "int16").'
    )


def _mix(frames: Samples) -> Samples:
    if frames.shape[1] == 1 or not len(frames):
        return frames[:, 0]
    # A miswired channel is the other's negative, and a plain sum would cancel the speech.
    centred = frames - frames.mean(axis=0)
    covariance = centred.T @ centred
    deviations = np.sqrt(covariance.diagonal())
    first_alike = (np.abs(covariance) > 0.5 * np.outer(deviations, deviations)).argmax(axis=0)
    opposed = covariance[first_alike].diagonal() < 0
    return frames @ np.where(opposed, -1, 1).astype(np.float32) / frames.shape[1]
