"""The log-mel front-end."""

import numpy as np

from edgelid import api
from edgelid_plugins.frontends.mel_spectrum import FRAME_S, MelSpectrum


class LogMel(api.Frontend):
    """Log10 mel power relative to the window's mean, so that the input's gain does not matter."""

    class Settings(api.Settings):
        # These make the bands the lowest 60 of Whisper's 80: all that a radio passes.
        bands: int = 60
        high_hz: float = 3712.7
        floor_db: float = -45.0

    settings: Settings

    def __init__(self, settings: Settings, languages: tuple[str, ...], rate_hz: int) -> None:
        super().__init__(settings, languages, rate_hz)
        self._spectrum = MelSpectrum(rate_hz, settings.bands, 0, settings.high_hz)

    def run(self, audio: api.Audio) -> api.Features:
        power = self._spectrum.power(audio.samples)
        relative = power / (power.mean() + 1e-20)
        return api.Features(np.log10(relative + 10 ** (self.settings.floor_db / 10)), FRAME_S)
