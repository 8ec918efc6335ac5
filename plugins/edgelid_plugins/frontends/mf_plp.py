"""The MF-PLP front-end."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from edgelid import api
from edgelid_plugins.frontends.mel_spectrum import FRAME_S, MelSpectrum
from edgelid_plugins.frontends.plp_stream import PlpStream

_MIN_AUDIO_S = 0.1  # shorter audio is padded, so that decoders always have frames to search
_MIN_DEVIATION = 1e-4


class MfPlp(api.Frontend):
    """PLP cepstra from a mel filter bank, c0 included, with first and second differentials."""

    class Settings(api.Settings):
        coefficients: Annotated[int, Meta(ge=2)] = 13
        bands: int = 22
        low_hz: Annotated[float, Meta(ge=50)] = 250.0
        high_hz: float = 3500.0
        normalise: bool = True
        """Give each window zero mean and unit variance, which removes most of a radio's colour."""

        def __post_init__(self) -> None:
            if self.bands < self.coefficients or self.high_hz <= self.low_hz:
                raise ValueError("bands must be at least coefficients, and high_hz above low_hz")

    settings: Settings

    def __init__(self, settings: Settings, languages: tuple[str, ...], rate_hz: int) -> None:
        super().__init__(settings, languages, rate_hz)
        self._spectrum = MelSpectrum(rate_hz, settings.bands, settings.low_hz, settings.high_hz)

    def plp_stream(self) -> PlpStream:
        """The frames before normalisation, chunk by chunk."""
        return PlpStream(self._spectrum, self.rate_hz, self.settings.coefficients)

    def run(self, audio: api.Audio) -> api.Features:
        stream = self.plp_stream()
        padding = max(0, int(_MIN_AUDIO_S * self.rate_hz) - len(audio.samples))
        frames = np.concatenate([stream.feed(np.pad(audio.samples, (0, padding))), stream.close()])
        if self.settings.normalise:
            frames = (frames - frames.mean(axis=0)) / frames.std(axis=0).clip(_MIN_DEVIATION)
        return api.Features(frames, FRAME_S)
