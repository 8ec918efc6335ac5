"""Scores a language by the neural recognizer's own opinion."""

import numpy as np

from edgelid import api


class LanguageHead(api.Scorer):
    """The network's logit for each language, and how far `other` stands above the best of them."""

    def run(self, emissions: api.Emissions) -> api.Scores:
        logits, other = np.split(emissions.extras["language_logits"], [len(self.languages)])
        return api.Scores({"logit": logits, "other": other - logits.max()}, emissions.speech_s)
