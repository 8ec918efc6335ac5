"""Audio for a browser's player."""

import io

import numpy as np
import soundfile

from edgelid.audio.samples import Audio

_PEAK = 0.9


def audible_wav(audio: Audio) -> bytes:
    """A WAV file at full level, however faint the recording."""
    file = io.BytesIO()
    gain = _PEAK / np.abs(audio.samples).max(initial=1e-4)
    soundfile.write(file, gain * audio.samples, audio.rate_hz, "PCM_16", format="WAV")
    return file.getvalue()
