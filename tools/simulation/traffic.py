"""Synthetic radio traffic with known boundaries, for tests, benchmarks and the soak."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np

from edgelid.audio.files import read_audio
from edgelid.audio.samples import Samples

RATE_HZ = 8000
Receiver = Literal["squelch", "squelch-and-line-noise", "steady-hiss", "open-am"]
"""What is heard with no carrier: nothing, faint noise, the same hiss, or a louder hiss."""
RECEIVERS: tuple[Receiver, ...] = ("squelch", "squelch-and-line-noise", "steady-hiss", "open-am")
_SENTENCES = Path(__file__).parents[2] / "tests" / "data"


@dataclass(frozen=True)
class Transmission:
    """A gap, then a carrier. Times count from the start of the traffic."""

    samples: Samples
    carrier_start_s: float
    speech_start_s: float
    first_pause_s: float
    speech_end_s: float
    carrier_end_s: float

    def gap_and_carrier(self) -> tuple[Samples, Samples]:
        length = round((self.carrier_end_s - self.carrier_start_s) * RATE_HZ)
        return self.samples[:-length], self.samples[-length:]


def load_speech(paths: Sequence[Path] = ()) -> list[Samples]:
    """By default, the tests' sentences."""
    paths = paths or [_SENTENCES / "es.flac", _SENTENCES / "en.flac"]
    return [_without_pauses(read_audio(path).resampled(RATE_HZ).samples) for path in paths]


class Traffic:
    """Transmissions at 10 to 25 dB SNR, at levels that span 24 dB, with pauses and tails."""

    def __init__(
        self, speech: Sequence[Samples], receiver: Receiver, seed: int = 0, mean_gap_s: float = 2.0
    ) -> None:
        self._speech = speech
        self._receiver = receiver
        self._mean_gap_s = mean_gap_s
        self._position_s = 0.0
        self._rng = np.random.default_rng(seed)
        spectrum = np.fft.rfft(self._rng.standard_normal(8 * RATE_HZ))
        hz = np.linspace(0, RATE_HZ / 2, len(spectrum))
        hiss = np.fft.irfft(spectrum * ((hz > 300) & (hz < 3400)) / (hz + 300) ** 0.25)
        self._hiss = (hiss / hiss.std()).astype(np.float32)

    def __iter__(self) -> Iterator[Transmission]:
        while True:
            yield self._transmission()

    def idle(self, duration_s: float) -> Samples:
        levels = {
            "squelch": 0,
            "squelch-and-line-noise": 3e-4,
            "steady-hiss": 0.01,
            "open-am": 0.07,
        }
        return self._noise(round(duration_s * RATE_HZ), levels[self._receiver])

    def _transmission(self) -> Transmission:
        rng = self._rng
        gap_s = rng.exponential(self._mean_gap_s) if rng.random() < 0.8 else 0
        hiss_level = 10 ** (rng.uniform(-54, -30) / 20)
        if self._receiver == "steady-hiss":  # only a long pause can end a transmission
            gap_s, hiss_level = gap_s + 1.2, 0.01
        elif self._receiver == "open-am":
            hiss_level = rng.uniform(0.005, 0.02)
        gap = self.idle(0.4 + gap_s)
        lead, trail = (round(rng.uniform(0.02, most) * RATE_HZ) for most in (0.5, 0.3))
        clip = self._speech[int(rng.integers(len(self._speech)))]  # so in one language
        first = self._phrase(clip)
        speech = self._maybe_continued(first, clip) * hiss_level * 10 ** (rng.uniform(10, 25) / 20)
        carrier = np.pad(speech, (lead, trail))
        carrier += self._noise(len(carrier), hiss_level)
        if self._receiver != "open-am" and rng.random() < 0.5:
            tail = self._noise(round(rng.uniform(0.03, 0.15) * RATE_HZ), hiss_level * 8)
            carrier = np.concatenate([carrier, tail])
        marks = len(gap) + np.array([0, lead, lead + len(first), lead + len(speech), len(carrier)])
        samples = np.concatenate([gap, carrier]).clip(-1, 1).astype(np.float32)
        times_s = (self._position_s + marks / RATE_HZ).tolist()
        self._position_s = times_s[-1]
        return Transmission(samples, *times_s)

    def _maybe_continued(self, first: Samples, clip: Samples) -> Samples:
        second = self._phrase(clip)
        if self._rng.random() < 0.4:
            return first
        pause_s = min(self._rng.uniform(0.1, 1.0), 0.8)
        return np.concatenate([first, np.zeros(round(pause_s * RATE_HZ), np.float32), second])

    def _phrase(self, clip: Samples) -> Samples:
        length = min(round(self._rng.uniform(0.7, 4.5) * RATE_HZ), len(clip))
        phrase = clip[self._rng.integers(len(clip) - length + 1) :][:length]
        return phrase / phrase.std()

    def _noise(self, length: int, level: float) -> Samples:
        start = self._rng.integers(len(self._hiss))
        return level * self._hiss.take(np.arange(start, start + length), mode="wrap")


def _without_pauses(samples: Samples) -> Samples:
    """So that the only pauses are those that the traffic puts in."""
    blocks = samples[: len(samples) // 800 * 800].reshape(-1, 800)
    levels = blocks.std(axis=1)
    return blocks[levels > 0.15 * np.quantile(levels, 0.9)].ravel()


def with_exactly_one(sent: Sequence[Transmission], spans_s: Sequence[tuple[float, float]]) -> int:
    """How many transmissions overlap one span, which overlaps no other transmission."""
    starts_s, ends_s = np.array(spans_s).reshape(-1, 2).T
    overlaps = np.array([(starts_s < t.speech_end_s) & (ends_s > t.speech_start_s) for t in sent])
    return int((overlaps @ overlaps.sum(axis=0) == 1).sum())
