"""The cheapest filter that leaves little but a voice."""

from edgelid.audio.samples import Samples

_SPEECH_HZ = 1000


def speech_band(samples: Samples, rate_hz: int) -> Samples:
    """Pass the heart of speech, and stop offset, hum and rumble. The last axis loses 0.5 ms."""
    lag = round(rate_hz / _SPEECH_HZ / 2)
    return samples[..., lag:] - samples[..., :-lag]
