"""Perceptual linear prediction over a mel filter bank, on audio that arrives in chunks."""

import math

import numpy as np

from edgelid.api import Floats, Samples
from edgelid_plugins.frontends.mel_spectrum import FRAME_S, WINDOW_S, MelSpectrum

_REACH = 2  # frames on each side of a differential
_SILENT_POWER = 1e-14


class PlpStream:
    """Gives cepstra with their first and second differentials, the same however audio is cut.

    A frame comes out as soon as the four after it are whole.
    """

    def __init__(self, spectrum: MelSpectrum, rate_hz: int, coefficients: int) -> None:
        self._spectrum = spectrum
        self._coefficients = coefficients
        self._hop_samples = round(FRAME_S * rate_hz)
        self._margin_frames = math.ceil(WINDOW_S / 2 / FRAME_S)
        self._samples: Samples = np.zeros(0, np.float32)
        self._cepstra: Floats = np.zeros((0, coefficients), np.float32)

    def feed(self, samples: Samples) -> Floats:
        self._samples = np.concatenate([self._samples, samples])
        whole_frames = len(self._samples) // self._hop_samples + 1 - 2 * self._margin_frames
        if whole_frames <= 0:
            return self._differentiated(self._cepstra[:0])
        power = self._spectrum.power(self._samples)[self._margin_frames :][:whole_frames]
        self._samples = self._samples[whole_frames * self._hop_samples :]
        cepstra = plp_cepstra(power, self._spectrum.centres_hz, self._coefficients)
        if not len(self._cepstra):
            self._cepstra = cepstra[:1].repeat(2 * _REACH, axis=0)
        return self._differentiated(cepstra)

    def close(self) -> Floats:
        """The frames that were waiting for their successors."""
        return self._differentiated(self._cepstra[-1:].repeat(2 * _REACH, axis=0))

    def _differentiated(self, new: Floats) -> Floats:
        cepstra = np.concatenate([self._cepstra, new])
        self._cepstra = cepstra[-4 * _REACH :]
        if len(cepstra) <= 4 * _REACH:
            return np.zeros((0, 3 * self._coefficients), np.float32)
        first = _slope(cepstra)
        return np.hstack([cepstra[2 * _REACH : -2 * _REACH], first[_REACH:-_REACH], _slope(first)])


def plp_cepstra(power: Floats, centres_hz: np.ndarray, coefficients: int) -> Floats:
    """The cepstrum, c0 first, of an all-pole model of each frame's loudness."""
    squared_hz = centres_hz**2  # Hermansky's equal-loudness curve
    sensitivity = (squared_hz / (squared_hz + 1.6e5)) ** 2 * (squared_hz + 1.44e6)
    loudness = np.cbrt((power + _SILENT_POWER) * sensitivity / (squared_hz + 9.61e6))
    autocorrelation = np.fft.irfft(np.hstack([loudness[:, :1], loudness, loudness[:, -1:]]))
    predictor, error = _levinson(np.ascontiguousarray(autocorrelation.T[:coefficients]))
    cepstra = np.empty_like(predictor)
    cepstra[0] = np.log(error)
    for n in range(1, coefficients):
        earlier = np.arange(1, n) @ (cepstra[1:n] * predictor[n - 1 : 0 : -1])
        cepstra[n] = -predictor[n] - earlier / n
    return cepstra.T.astype(np.float32)


def _levinson(autocorrelation: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The prediction polynomial and its error, for all frames (the second axis) at once."""
    predictor = np.zeros_like(autocorrelation)
    predictor[0] = 1
    error = autocorrelation[0]
    for order in range(1, len(autocorrelation)):
        reflection = -(predictor[:order] * autocorrelation[order:0:-1]).sum(axis=0) / error
        predictor[1 : order + 1] += reflection * predictor[order - 1 :: -1]
        error = error * (1 - reflection**2)
    return predictor, error


def _slope(frames: Floats) -> Floats:
    """The least-squares slope through each five consecutive frames."""
    return (frames[3:-1] - frames[1:-3] + 2 * (frames[4:] - frames[:-4])) / 10
