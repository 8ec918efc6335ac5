"""Sums up what an acoustic model heard as one vector."""

from typing import Any

import numpy as np

from edgelid import api
from edgelid_plugins.classifiers.regression import log_softmax

HIDDEN = "hidden"
_NOMINAL_FRAME_S = 0.04
"""Frames may differ in length, and pieces pool to the mean of all only if each weighs alike."""


class Embedding(api.Streaming, api.Scorer):
    """The mean of the encoder's output, or of the frames' posteriors if it gives none."""

    def run(self, emissions: api.Emissions) -> api.Scores:
        rows = emissions.extras.get(HIDDEN)
        if rows is None:
            rows = np.exp(log_softmax(emissions.log_scores))
        mean = rows.sum(axis=0, dtype=np.float32) / max(len(rows), 1)
        frames = len(emissions.log_scores)
        frame_s = _NOMINAL_FRAME_S if len(rows) == frames else emissions.frame_s
        return api.Scores({"embedding": mean}, frames * frame_s if len(rows) else 0.0)

    def start(self) -> api.StageStream:
        return _PieceByPiece(self)


class _PieceByPiece(api.StageStream):
    def __init__(self, stage: Embedding) -> None:
        self._stage = stage

    def feed(self, emissions: api.Emissions, **unused: Any) -> api.Scores:
        return self._stage.run(emissions)
