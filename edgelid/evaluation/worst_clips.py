"""The clips that a model did worst on, and their audio for a player."""

import heapq
import io
from collections.abc import Sequence

import numpy as np
import soundfile

from edgelid.audio.files import read_blocks
from edgelid.audio.samples import Audio
from edgelid.evaluation.clip_meter import first_seconds
from edgelid.evaluation.trial import Trial

_WORST_CLIPS = 12
_MAX_PLAYED_S = 20
_PEAK = 0.9


def worst_trials(trials: Sequence[Trial]) -> list[Trial]:
    """Confident wrong languages first, then the clips whose truth got the least probability."""

    def badness(trial: Trial) -> tuple[bool, float]:
        return trial.decision.language not in (None, trial.truth), -trial.truth_probability

    return heapq.nlargest(_WORST_CLIPS, trials, key=badness)


def playable_wav(trial: Trial, rate_hz: int) -> bytes:
    """The start of what was judged, at the model's rate and at a level that can be heard."""
    blocks = list(first_seconds(read_blocks(trial.path), min(trial.duration_s, _MAX_PLAYED_S)))
    whole = Audio(np.concatenate([block.samples for block in blocks]), blocks[0].rate_hz)
    samples = whole.resampled(rate_hz).samples
    file = io.BytesIO()
    gain = _PEAK / np.abs(samples).max(initial=1e-4)
    soundfile.write(file, gain * samples, rate_hz, "PCM_16", format="WAV")
    return file.getvalue()
