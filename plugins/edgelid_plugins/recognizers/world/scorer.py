"""Passes the network's opinion on to a classifier."""

from edgelid import api


class LanguageLogits(api.Scorer):
    """The `world` recognizer's logit for each language."""

    def run(self, emissions: api.Emissions) -> api.Scores:
        log_posteriors = emissions.log_scores[:, 1:].mean(axis=0)
        return api.Scores({"logit": log_posteriors - log_posteriors.mean()}, emissions.speech_s)
