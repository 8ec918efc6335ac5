"""Hides a site's callsigns and waypoints from the decoders."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edgelid import api
from edgelid_plugins.recognizers.word_spotter import SpotterSettings, WordSpotter, write_spotters

_SILENCE_MARGIN = 20.0


class LocalWords(api.Adaptable, api.Recognizer):
    """Spots listed words in an acoustic model's output, and passes it on with silence for them."""

    class Settings(SpotterSettings):
        pass

    settings: Settings

    def adapt(self, examples: Sequence[api.Example], folder: Path) -> None:
        [emissions] = examples[0].inputs
        write_spotters(self.settings, self.languages, {folder / "words.npz": emissions.topology})

    def load(self, folder: Path) -> None:
        self._spotter = WordSpotter(folder / "words.npz")

    def run(self, emissions: api.Emissions) -> api.Emissions:
        in_name, _ = self._spotter.spot(emissions)
        log_scores = emissions.log_scores.copy()
        best = log_scores[in_name].max(axis=1, keepdims=True)
        log_scores[in_name] = best - _SILENCE_MARGIN
        log_scores[np.ix_(in_name, self._spotter.silent_columns)] = best
        return dataclasses.replace(emissions, log_scores=log_scores)
