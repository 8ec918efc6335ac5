"""Headerless audio in memory."""

import io

import numpy as np
import soundfile

from edgelid import api

SAMPLE_BYTES = {"alaw": 1, "mulaw": 1, "u8": 1, "s16le": 2, "s24le": 3, "s32le": 4, "f32le": 4}


def decode(data: bytes, raw: api.RawFormat) -> api.Samples:
    """Shaped (frames, channels)."""
    if raw.encoding == "s16le":  # the usual one, and libsndfile takes long to set up
        return (np.frombuffer(data, "<i2") * np.float32(2**-15)).reshape(-1, raw.channels)
    return soundfile.read(
        io.BytesIO(data),
        dtype="float32",
        always_2d=True,
        samplerate=raw.rate_hz,
        channels=raw.channels,
        format="RAW",
        subtype=api.RAW_ENCODINGS[raw.encoding],
        endian="LITTLE",
    )[0]
