"""Runs a GMM-HMM's acoustic scorer."""

from importlib import import_module
from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta

from edgelid import api
from edgelid_plugins.recognizers.gmm_hmm.export import export_onnx
from edgelid_plugins.recognizers.gmm_hmm.topology import SILENCE, HmmTopology
from edgelid_plugins.recognizers.gmm_hmm.training import HmmTraining
from edgelid_plugins.recognizers.gmm_hmm.utterance import transcribed_features
from edgelid_plugins.recognizers.transcribed import TranscribedRecognizer


class GmmHmm(TranscribedRecognizer):
    """Continuous HMMs with a Gaussian mixture per state, trained from a flat start."""

    class Settings(TranscribedRecognizer.Settings):
        gaussians: Annotated[int, Meta(gt=0)] = 10
        tied_states: Annotated[int, Meta(ge=0)] = 0
        """How many tree-clustered triphone states to make. With none, context is ignored."""

    settings: Settings

    def fit(self, data: api.TrainingSet, folder: Path) -> None:
        import_module("onnx")  # if it is missing, fail now rather than after minutes of training
        examples = transcribed_features(data, self.own_languages, self.lexicon(data))
        training = HmmTraining(examples, data.stage)
        training.train(self.settings.gaussians, self.settings.tied_states)
        self._report_shortfall(training, data)
        export_onnx(training.linear_forms(), folder / "gmm.onnx")
        api.save_arrays(folder / "states.npz", phones=training.phones, columns=training.columns)

    def load(self, folder: Path) -> None:
        self._session = api.load_onnx(folder / "gmm.onnx")
        arrays = api.load_arrays(folder / "states.npz")
        self._topology = HmmTopology(arrays["phones"].tolist(), arrays["columns"])

    def run(self, features: api.Features) -> api.Emissions:
        [log_scores] = self._session.run(None, {"features": features.frames})
        is_silent = np.isin(log_scores.argmax(axis=1), self._topology.columns_of(()))
        speech_s = int(np.count_nonzero(~is_silent)) * features.frame_s
        return api.Emissions(log_scores, features.frame_s, self._topology, speech_s)

    def _report_shortfall(self, training: HmmTraining, data: api.TrainingSet) -> None:
        sizes = np.array([len(mixture) for mixture in training.mixtures])
        smallest = sizes[training.columns].min(axis=(0, 2, 3))
        names = np.insert(np.array(training.phones, object), SILENCE, "silence")
        if short := names[smallest < self.settings.gaussians].tolist():
            data.warn(
                f"too little data for {self.settings.gaussians} Gaussians a state, so these phones "
                f"have fewer: {' '.join(short)}. Add clips that hold them, or ask for fewer."
            )
        if len(sizes) < self.settings.tied_states:
            data.warn(
                f"too little data for {self.settings.tied_states} tied states, so there are "
                f"{len(sizes)}. Add clips, or ask for fewer."
            )
