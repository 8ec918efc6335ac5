import numpy as np

from edgelid import api

FRAME_S = 0.02


class Cepstrum(api.Frontend):
    """The real cepstrum of each frame, less the window's mean, which is the channel's."""

    class Settings(api.Settings):
        coefficients: int = 12

    def run(self, audio: api.Audio) -> api.Features:
        length = round(FRAME_S * audio.rate_hz)
        frames = audio.samples[: len(audio.samples) // length * length].reshape(-1, length)
        spectra = np.abs(np.fft.rfft(frames * np.hanning(length)))
        cepstra = np.fft.irfft(np.log(spectra + 1e-6))[:, : self.settings.coefficients]
        return api.Features((cepstra - cepstra.mean(axis=0)).astype(np.float32), FRAME_S)
