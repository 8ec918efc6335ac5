import numpy as np

from edgelid import api


class Vote(api.Classifier):
    """Each per-language score votes for its best language. It needs no training."""

    class Settings(api.Settings):
        min_speech_s: float = 0.3

    def run(self, *scores: api.Scores) -> api.Probabilities:
        if min(scored.speech_s for scored in scores) < self.settings.min_speech_s:
            return {}
        votes = np.ones(len(self.languages))  # so that one vote alone is not certainty
        for scored in scores:
            for values in scored.values.values():
                if len(values) == len(self.languages):
                    votes[values.argmax()] += 1
        return dict(zip(self.languages, (votes / votes.sum()).tolist(), strict=True))
