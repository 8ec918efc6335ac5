"""Cuts a site's callsigns and waypoints out of the features, so that no later stage hears them."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from edgelid import api
from edgelid_plugins.site.word_spotter import SpotterSettings, WordSpotter, write_spotters

# With less than this left, a transmission that is all names would pass for no speech.
_MIN_PHONE_FRAMES = 5
_MIN_KEPT_S = 0.4


class WithoutWords(api.Adaptable, api.Frontend):
    """Features less the listed words. Its inputs: the features, then acoustic models' outputs."""

    class Settings(SpotterSettings):
        pass

    settings: Settings

    def adapt(self, examples: Sequence[api.Example], folder: Path) -> None:
        _, *heard = examples[0].inputs
        topologies = {folder / f"{n:02}.npz": each.topology for n, each in enumerate(heard)}
        write_spotters(self.settings, self.languages, topologies)

    def load(self, folder: Path) -> None:
        self._spotters = [WordSpotter(file) for file in sorted(folder.glob("[0-9]*.npz"))]

    def run(self, features: api.Features, *heard: api.Emissions) -> api.Features:
        times_s = (np.arange(len(features.frames)) + 0.5) * features.frame_s
        is_kept = np.ones(len(times_s), bool)
        for spotter, emissions in zip(self._spotters, heard, strict=True):
            in_name, in_other_phone = spotter.spot(emissions)
            if in_other_phone.sum() >= _MIN_PHONE_FRAMES:
                is_kept &= ~in_name[emissions.frames_at(times_s)]
        if is_kept.sum() * features.frame_s < _MIN_KEPT_S:
            return features
        return api.Features(features.frames[is_kept], features.frame_s)
