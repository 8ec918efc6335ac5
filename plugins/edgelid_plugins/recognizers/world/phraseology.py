"""Evidence from one language's words, which needs no rival list to be searched."""

from collections.abc import Collection

import numpy as np

from edgelid import api
from edgelid_plugins.recognizers.loops.recognizers import WordLoop

_MIN_SPEECH_S = 0.1


class ChosenWordLoop(WordLoop):
    """A word loop that is searched only if the site chose one of its languages."""

    def for_answers(self, answers: Collection[str]) -> api.Recognizer:
        if any(language in answers for language in self.own_languages):
            return self
        return _NoSearch(self.settings, self.languages, self.rate_hz)


class _NoSearch(api.Recognizer):
    def run(self, emissions: api.Emissions) -> api.Hypotheses:
        return {}


class WordFit(api.Scorer):
    """How far each language's words fall short of the likeliest phones, in nats a second."""

    needs_paths = False

    def run(self, emissions: api.Emissions, words: api.Hypotheses) -> api.Scores:
        if not words:
            return api.Scores({}, emissions.speech_s)
        totals = np.array([words[language].total for language in self.languages], np.float32)
        shortfalls = totals - emissions.log_scores.max(axis=1).sum()
        fit = shortfalls / max(emissions.speech_s, _MIN_SPEECH_S)
        return api.Scores({"fit": fit}, emissions.speech_s)
