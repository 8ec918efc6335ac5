"""Short-time power in mel bands, which front-ends build on."""

import numpy as np

from edgelid.api import Floats, Samples

FRAME_S = 0.01
WINDOW_S = 0.025
_BLOCK_FRAMES = 96  # small arrays stay in the cache, and cost no page faults


class MelSpectrum:
    def __init__(self, rate_hz: int, bands: int, low_hz: float, high_hz: float) -> None:
        self.hop_samples = round(FRAME_S * rate_hz)
        self._window = np.hanning(round(WINDOW_S * rate_hz) + 1)[:-1].astype(np.float32)
        self.overlap_samples = len(self._window) - self.hop_samples
        edges_hz = _to_hz(np.linspace(_to_mel(low_hz), _to_mel(high_hz), bands + 2))
        self.centres_hz = edges_hz[1:-1]
        bins_hz = np.fft.rfftfreq(len(self._window), 1 / rate_hz)
        triangles = [
            np.interp(bins_hz, edges_hz[band : band + 3], [0, 1, 0]) for band in range(bands)
        ]
        heights = 2 * len(self._window) / (edges_hz[2:] - edges_hz[:-2])
        # A row for the real part of each bin, and one for its imaginary part.
        self._filters = (np.array(triangles).T * heights).astype(np.float32).repeat(2, axis=0)

    def ignore_offset(self) -> None:
        """Drop the two bins that a constant reaches through the Hann window."""
        self._filters[:4] = 0

    def power(self, samples: Samples) -> Floats:
        """Shaped (frames, bands). Frame n is centred n hops into the audio."""
        half = len(self._window) // 2
        padded = np.zeros(len(samples) + len(self._window), np.float32)
        padded[half : half + len(samples)] = samples - samples.mean()
        return self.whole_frames(padded)

    def whole_frames(self, samples: Samples) -> Floats:
        """The power of each window that lies within `samples`. Frame n starts n hops in."""
        count = max((len(samples) - len(self._window)) // self.hop_samples + 1, 0)
        # Several times quicker than `sliding_window_view`, which a stream would pay at each piece.
        strides = self.hop_samples * samples.itemsize, samples.itemsize
        frames = np.ndarray((count, len(self._window)), samples.dtype, samples, strides=strides)
        power = np.empty((len(frames), len(self.centres_hz)), np.float32)
        for start in range(0, len(frames), _BLOCK_FRAMES):
            block = slice(start, start + _BLOCK_FRAMES)
            # Unscaled, numpy would transform in double precision. The filters undo the scale.
            spectrum = np.fft.rfft(frames[block] * self._window, norm="ortho")
            parts = spectrum.view(np.float32)
            np.matmul(np.square(parts, out=parts), self._filters, out=power[block])
        return power


# Slaney's mel scale, which Whisper uses: linear up to 1 kHz and logarithmic above.
_KNEE_HZ, _KNEE_MEL, _LOG_STEP = 1000, 15, np.log(6.4) / 27


def _to_mel(hz: float) -> float:
    return (
        _KNEE_MEL + np.log(hz / _KNEE_HZ) / _LOG_STEP
        if hz > _KNEE_HZ
        else hz * _KNEE_MEL / _KNEE_HZ
    )


def _to_hz(mel: np.ndarray) -> np.ndarray:
    above = _KNEE_HZ * np.exp(_LOG_STEP * (mel - _KNEE_MEL))
    return np.where(mel > _KNEE_MEL, above, mel * _KNEE_HZ / _KNEE_MEL)
