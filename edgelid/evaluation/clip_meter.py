"""Measures a clip's length and noise while its blocks pass by."""

from collections.abc import Iterable, Iterator

import numpy as np

from edgelid.audio.samples import Audio

_FRAME_S = 0.02
_NOISE_PERCENTILE = 10
_SNR_RANGE_DB = (-10, 60)


class ClipMeter:
    def __init__(self) -> None:
        self.duration_s = 0.0
        self._frame_powers = [np.zeros(0, np.float32)]

    def measuring(self, blocks: Iterable[Audio]) -> Iterator[Audio]:
        for block in blocks:
            self.duration_s += block.duration_s
            length = round(_FRAME_S * block.rate_hz)
            frames = block.samples[: len(block.samples) // length * length].reshape(-1, length)
            self._frame_powers.append(frames.var(axis=1))
            yield block

    def snr_db(self) -> float | None:
        """An estimate that takes the quietest frames for noise. None for digital silence."""
        powers = np.concatenate(self._frame_powers)
        powers = powers[powers > 0]  # a shut squelch says nothing of the noise
        if not len(powers):
            return None
        noise = np.percentile(powers, _NOISE_PERCENTILE)
        ratio = max(powers.mean() / noise - 1, 1e-9)
        return float(np.clip(10 * np.log10(ratio), *_SNR_RANGE_DB))


def first_seconds(blocks: Iterable[Audio], max_s: float | None) -> Iterator[Audio]:
    """The blocks up to `max_s`, without reading further."""
    taken = 0
    for block in blocks:
        room = None if max_s is None else round(max_s * block.rate_hz) - taken
        if room is not None and room <= len(block.samples):
            yield Audio(block.samples[:room], block.rate_hz)
            return
        taken += len(block.samples)
        yield block
