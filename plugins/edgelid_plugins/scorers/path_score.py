"""Scores a language by how well its own decoder explained each second of speech."""

import numpy as np

from edgelid import api
from edgelid_plugins.scorers.acoustic import paths_by_language


class PathScore(api.Streaming, api.Scorer):
    """Each language's best path score for a second of speech. Unlike `acoustic`, it streams."""

    needs_paths = False

    def start(self) -> api.StageStream:
        return _Stream(self)

    def run(self, *decoded: api.Hypotheses) -> api.Scores:
        paths = paths_by_language(decoded, self.languages)
        speech_s = max(path.speech_s for path in paths)
        totals = np.array([path.total for path in paths], np.float32)
        return api.Scores({"total": totals / (speech_s or 1)}, speech_s)


class _Stream(api.StageStream):
    def __init__(self, scorer: PathScore) -> None:
        self._scorer = scorer

    def feed(self, *decoded: api.Hypotheses, is_last: bool = False) -> api.Scores:
        return self._scorer.run(*decoded)
