"""Scores a language by the neural recognizer's own opinion."""

import numpy as np

from edgelid import api


class LanguageHead(api.Streaming, api.Scorer):
    """The network's logit for each language, and how far `other` stands above the best of them."""

    def start(self) -> api.StageStream:
        return _Stream(len(self.languages))

    def run(self, emissions: api.Emissions) -> api.Scores:
        return self.start().feed(emissions)


class _Stream(api.StageStream):
    def __init__(self, languages: int) -> None:
        self._totals = np.zeros(languages)

    def feed(self, emissions: api.Emissions, is_last: bool = False) -> api.Scores:
        # Logits times seconds of speech, with `other` last.
        votes = emissions.extras["language_votes"].sum(axis=0)
        best_before = self._totals.max()
        self._totals += votes[:-1]
        # Against the best language of all the speech so far, so that the pieces add up.
        other = votes[-1:] - np.float32(self._totals.max() - best_before)
        speech_s = emissions.speech_s or 1
        return api.Scores(
            {"logit": votes[:-1] / speech_s, "other": other / speech_s}, emissions.speech_s
        )
