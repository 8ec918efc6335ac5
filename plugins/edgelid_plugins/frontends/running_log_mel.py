"""The log-mel front-end that streams."""

import numpy as np

from edgelid import api
from edgelid_plugins.frontends.log_mel import LogMel
from edgelid_plugins.frontends.mel_spectrum import FRAME_S, MelSpectrum


class RunningLogMel(api.Streaming, LogMel):
    """Log10 mel power relative to the mean so far, so that the input's gain does not matter."""

    def __init__(self, settings: LogMel.Settings, languages: tuple[str, ...], rate_hz: int) -> None:
        super().__init__(settings, languages, rate_hz)
        self._spectrum.ignore_offset()

    def start(self) -> api.StageStream:
        return _Stream(self._spectrum, 10 ** (self.settings.floor_db / 10))

    def run(self, audio: api.Audio) -> api.Features:
        return self.start().feed(audio, is_last=True)


class _Stream(api.StageStream):
    def __init__(self, spectrum: MelSpectrum, floor: float) -> None:
        self._spectrum = spectrum
        self._floor = floor
        self._unframed = np.zeros(0, np.float32)
        self._frames = 0
        self._summed_power = 0.0

    def feed(self, audio: api.Audio, is_last: bool = False) -> api.Features:
        if not len(self._unframed):
            # So that each hop completes a frame, and a whole chunk waits for no more audio.
            self._unframed = audio.samples[:1].repeat(self._spectrum.overlap_samples)
        samples = np.concatenate([self._unframed, audio.samples])
        power = self._spectrum.whole_frames(samples)
        self._unframed = samples[len(power) * self._spectrum.hop_samples :].copy()
        if len(power):
            sums = power.mean(axis=1).cumsum(dtype=float) + self._summed_power
            counts = np.arange(self._frames + 1, self._frames + len(power) + 1)
            self._summed_power, self._frames = sums[-1], counts[-1]
            power *= (counts / (sums + 1e-20)).astype(np.float32)[:, None]
        power += self._floor
        return api.Features(np.log10(power, out=power), FRAME_S)
