"""A simulated radio channel, varied at random and blind to the language."""

from collections.abc import Sequence

import numpy as np

from edgelid.audio.samples import Samples
from edgelid.plugin.training_set import Rng
from edgelid.training import effects


class RadioChannel:
    def __init__(
        self,
        rate_hz: int,
        noises: Sequence[Samples] = (),
        recordings: Sequence[Samples] = (),
        music: Sequence[Samples] = (),
    ) -> None:
        """`recordings` are of real radio, and lend their spectrum and their hiss."""
        self.rate_hz = rate_hz
        self.noises = [noise for noise in noises if noise.any()]
        self.music = [piece for piece in music if piece.any()]
        self._real = [
            (effects.long_term_spectrum(recording), effects.quiet_parts(recording))
            for recording in recordings
        ]

    def transmit(self, samples: Samples, rng: Rng) -> Samples:
        """Degrade `samples`, keeping their length and timing."""
        if rng.random() < 0.15:
            samples = self._reverberate(samples, rng)
        if self.noises and rng.random() < 0.2:  # the cockpit, heard before the transmitter
            samples = effects.add_noise(
                samples, self.noises[rng.integers(len(self.noises))], rng.uniform(8, 28), rng
            )
        if self.music and rng.random() < 0.08:  # broadcasts and cabs
            bed = self.some_music(len(samples) / self.rate_hz + 0.1, rng)
            samples = effects.add_noise(samples, bed, rng.uniform(10, 28), rng)
        if self._real and rng.random() < 0.3:
            samples = self.imitate_recording(samples, rng)
        else:
            samples = self._imitate_any_radio(samples, rng)
        samples = samples * (rng.uniform(0.2, 0.95) / (np.abs(samples).max() + 1e-9))
        if rng.random() < 0.55:
            codec = effects.through_mp3 if rng.random() < 0.82 else effects.through_telephone_codec
            samples = codec(samples, self.rate_hz, rng)
        return samples.astype(np.float32)

    def imitate_recording(self, samples: Samples, rng: Rng) -> Samples:
        """Give `samples` the long-term spectrum and the background of one real recording."""
        spectrum, background = self._real[rng.integers(len(self._real))]
        gains = np.sqrt(spectrum / effects.long_term_spectrum(samples))
        samples = effects.shape_spectrum(
            effects.overdrive(effects.compress(samples, rng), rng),
            np.minimum(gains, 30 * np.median(gains)),
        )
        return effects.add_noise(samples, background, rng.uniform(12, 36), rng)

    def some_music(self, duration_s: float, rng: Rng) -> Samples:
        """A random stretch of `music`, in another key and tempo."""
        piece, speed = self.music[rng.integers(len(self.music))], rng.uniform(0.7, 1.4)
        length = int(duration_s * speed * self.rate_hz)
        stretch = piece.take(rng.integers(len(piece)) + np.arange(length), mode="wrap")
        return effects.change_speed(stretch, speed)

    def _imitate_any_radio(self, samples: Samples, rng: Rng) -> Samples:
        hz = np.linspace(1, self.rate_hz / 2, 257)
        low_hz, high_hz = rng.uniform(150, 500), rng.uniform(2400, 3800)
        band = (
            (1 + (low_hz / hz) ** rng.uniform(4, 12)) * (1 + (hz / high_hz) ** rng.uniform(10, 40))
        ) ** -0.5
        colour_db = np.interp(hz, np.linspace(0, hz[-1], 9), rng.normal(0, 4, 9))
        colour_db += rng.uniform(-2, 6) * np.log2(hz / 1000).clip(-2)
        samples = effects.overdrive(
            effects.compress(effects.shape_spectrum(samples, band * 10 ** (colour_db / 20)), rng),
            rng,
        )
        hiss = effects.shape_spectrum(
            rng.standard_normal(len(samples), np.float32), (hz + 100) ** rng.uniform(-1, 0.3)
        )
        if rng.random() < 0.1:  # hum, or the whistle of a second carrier
            phase = 2 * np.pi * rng.uniform(100, 3000) / self.rate_hz * np.arange(len(samples))
            hiss += effects.rms(hiss) * np.sin(phase).astype(np.float32)
        if rng.random() < 0.3:
            samples = samples * effects.slow_gain(len(samples), rng)
        if rng.random() < 0.3:  # some receivers leave the hiss unfiltered
            return effects.add_noise(
                effects.shape_spectrum(samples, band), hiss, rng.uniform(8, 36), rng
            )
        return effects.shape_spectrum(
            effects.add_noise(samples, hiss, rng.uniform(8, 40), rng), band
        )

    def _reverberate(self, samples: Samples, rng: Rng) -> Samples:
        taps = np.arange(int(self.rate_hz * rng.uniform(0.05, 0.4)))
        echo = rng.standard_normal(len(taps)) * np.exp(-7 * taps / len(taps))
        echo *= rng.uniform(0.2, 0.9) / np.linalg.norm(echo)
        echo[0] = 1
        size = effects.fft_size(len(samples) + len(taps))
        spectrum = np.fft.rfft(samples, size) * np.fft.rfft(echo.astype(np.float32), size)
        return np.fft.irfft(spectrum)[: len(samples)].astype(np.float32, copy=False)
