"""Runs a GMM-HMM's acoustic scorer."""

from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta

from edgelid import api
from edgelid_plugins.recognizers.gmm_hmm.topology import HmmTopology
from edgelid_plugins.recognizers.transcribed import TranscribedRecognizer


class GmmHmm(TranscribedRecognizer):
    """Continuous HMMs with a Gaussian mixture per state, trained from a flat start."""

    class Settings(TranscribedRecognizer.Settings):
        gaussians: Annotated[int, Meta(gt=0)] = 10
        tied_states: Annotated[int, Meta(ge=0)] = 0
        """How many tree-clustered triphone states to make. With none, context is ignored."""

    settings: Settings

    def fit(self, data: api.TrainingSet, folder: Path) -> None:
        from edgelid_plugins.recognizers.gmm_hmm.training.fit import fit_hmm

        settings = self.settings
        fit_hmm(
            data,
            self.own_languages,
            self.lexicon(data),
            settings.gaussians,
            settings.tied_states,
            folder,
        )

    def load(self, folder: Path) -> None:
        self._session = api.load_onnx(folder / "gmm.onnx")
        arrays = api.load_arrays(folder / "states.npz")
        self._topology = HmmTopology(arrays["phones"].tolist(), arrays["columns"])

    def run(self, features: api.Features) -> api.Emissions:
        [log_scores] = self._session.run(None, {"features": features.frames})
        is_silent = np.isin(log_scores.argmax(axis=1), self._topology.columns_of(()))
        speech_s = int(np.count_nonzero(~is_silent)) * features.frame_s
        return api.Emissions(log_scores, features.frame_s, self._topology, speech_s)
