"""Runs each clip once through the stages that adapting leaves as they are."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from edgelid.audio.samples import Audio
from edgelid.corpus.manifest import Clip
from edgelid.engine.scoring import MAX_WINDOW_S, MIN_WINDOW_S
from edgelid.engine.speech_finder import speech_in
from edgelid.model.stage_graph import Model
from edgelid.plugin.evidence import Probabilities

# Live decisions come early, so the fit must also see short speech.
_SHORT_WINDOWS_S = (1.0, 1.5, 2.5)


@dataclass(frozen=True)
class ScoredClip:
    clip: Clip
    duration_s: float
    before: Probabilities
    """What the original model says."""
    windows: list[dict[str, Any]]
    """Stage outputs by name: for the clip's speech, then for its start if that is shorter."""


def score_clip(
    original: Model, adapted: Model, wanted: Collection[str], clip: Clip, number: int
) -> ScoredClip | None:
    """The outputs of the `wanted` stages. None if the clip holds no speech."""
    if (whole := first_window(original, clip)) is None:
        return None
    known = original.outputs(whole)
    if not (before := known[original.spec.stages[-1].name]):
        return None
    windows = [adapted.outputs(whole)]
    windows[0].update({name: known[name] for name in known if _is_same(name, original, adapted)})
    if (short_s := _SHORT_WINDOWS_S[number % len(_SHORT_WINDOWS_S)]) < whole.duration_s:
        start = whole.samples[: round(short_s * whole.rate_hz)]
        windows.append(adapted.outputs(Audio(start, whole.rate_hz)))
    return ScoredClip(clip, whole.duration_s, before, [{n: w[n] for n in wanted} for w in windows])


def first_window(model: Model, clip: Clip) -> Audio | None:
    """As much of the clip's speech as the model hears at once. None if it has none."""
    rate_hz = model.spec.rate_hz
    pieces = []
    for speech in speech_in(model, clip.blocks()):
        pieces.append(speech.samples)
        if sum(map(len, pieces)) >= MAX_WINDOW_S * rate_hz:
            break
    if sum(map(len, pieces)) < MIN_WINDOW_S * rate_hz:
        return None
    return Audio(np.concatenate(pieces)[: MAX_WINDOW_S * rate_hz], rate_hz)


def _is_same(name: str, original: Model, adapted: Model) -> bool:
    inputs = original.inputs.get(name, ())
    return inputs == adapted.inputs.get(name, ()) and all(
        _is_same(earlier, original, adapted) for earlier in inputs
    )
