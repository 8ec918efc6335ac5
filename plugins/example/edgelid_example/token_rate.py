import numpy as np

from edgelid import api


class TokenRate(api.Scorer):
    """Tokens per second of speech, since some languages are spoken faster than others."""

    def run(self, hypotheses: api.Hypotheses) -> api.Scores:
        speech_s = max(hypothesis.speech_s for hypothesis in hypotheses.values())
        tokens = np.mean([len(hypothesis.tokens) for hypothesis in hypotheses.values()])
        # A single value belongs to no language. The classifier learns what it means.
        rate = np.array([tokens / max(speech_s, 0.1)], np.float32)
        return api.Scores({"tokens_per_s": rate}, speech_s)
