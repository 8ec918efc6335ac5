"""Joins the pieces that a streaming stage gave, for a stage that takes whole windows."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from edgelid.audio.samples import Audio
from edgelid.plugin.evidence import Emissions, Features, Hypotheses, Hypothesis, OutputType, Scores


def joined(output_type: OutputType, pieces: Sequence[Any]) -> Any:
    return pieces[0] if len(pieces) == 1 else _JOINERS[output_type](pieces)


def _audio(pieces: Sequence[Audio]) -> Audio:
    return Audio(np.concatenate([piece.samples for piece in pieces]), pieces[0].rate_hz)


def _features(pieces: Sequence[Features]) -> Features:
    return Features(np.concatenate([piece.frames for piece in pieces]), pieces[0].frame_s)


def _emissions(pieces: Sequence[Emissions]) -> Emissions:
    first, log_scores = pieces[0], np.concatenate([piece.log_scores for piece in pieces])
    *offsets_s, end_s = np.cumsum([0, *(len(piece.log_scores) * piece.frame_s for piece in pieces)])
    starts_s = [at_s + piece.frame_starts_s for at_s, piece in zip(offsets_s, pieces, strict=True)]
    return Emissions(
        log_scores,
        end_s / len(log_scores) if len(log_scores) else first.frame_s,
        first.topology,
        sum(piece.speech_s for piece in pieces),
        {name: np.concatenate([piece.extras[name] for piece in pieces]) for name in first.extras},
        np.concatenate(starts_s),
    )


def _hypotheses(pieces: Sequence[Hypotheses]) -> Hypotheses:
    return {
        name: functools.reduce(Hypothesis.followed_by, (piece[name] for piece in pieces))
        for name in pieces[0]
    }


_JOINERS: dict[OutputType, Callable[[Sequence[Any]], Any]] = {
    "audio": _audio,
    "features": _features,
    "emissions": _emissions,
    "hypotheses": _hypotheses,
    "scores": functools.partial(functools.reduce, Scores.pooled_with),
}
