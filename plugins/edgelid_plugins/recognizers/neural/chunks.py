"""Which frames the encoder lets each frame see. Training and streaming share this one rule."""

import numpy as np

from edgelid import api

LONGEST_CHUNK_FACTOR = 5
"""Training also draws chunks of up to so many times the usual size."""
_UNSEEN = np.float32(-1e4)


def attention_mask(frames: int, past: int, chunk_frames: int, context_frames: int) -> api.Floats:
    """Each frame sees its own chunk and `context_frames` before that.

    Shaped (frames, past + frames), to be added to the attention scores. Frame 0 starts a chunk.
    """
    starts = np.arange(0, frames, chunk_frames)[:, None]
    offsets = np.arange(-past, frames) - starts
    is_seen = (offsets >= -context_frames) & (offsets < chunk_frames)
    return np.where(is_seen, np.float32(0), _UNSEEN).repeat(chunk_frames, axis=0)[:frames]
