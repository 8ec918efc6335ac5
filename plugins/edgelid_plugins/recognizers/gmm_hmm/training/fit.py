"""From transcribed clips to the GMM-HMM's files."""

from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

import numpy as np

from edgelid import api
from edgelid_plugins.recognizers.gmm_hmm.topology import SILENCE
from edgelid_plugins.recognizers.gmm_hmm.training.export import export_onnx
from edgelid_plugins.recognizers.gmm_hmm.training.utterance import transcribed_features
from edgelid_plugins.recognizers.gmm_hmm.training.viterbi_training import HmmTraining


def fit_hmm(
    data: api.TrainingSet,
    languages: Sequence[str],
    lexicon: api.Lexicon,
    gaussians: int,
    tied_states: int,
    folder: Path,
) -> None:
    import_module("onnx")  # if it is missing, fail now rather than after minutes of training
    examples = transcribed_features(data, languages, lexicon)
    training = HmmTraining(examples, data.stage)
    training.train(gaussians, tied_states)
    _report_shortfall(training, gaussians, tied_states, data)
    export_onnx(training.linear_forms(), folder / "gmm.onnx")
    api.save_arrays(folder / "states.npz", phones=training.phones, columns=training.columns)


def _report_shortfall(
    training: HmmTraining, gaussians: int, tied_states: int, data: api.TrainingSet
) -> None:
    sizes = np.array([len(mixture) for mixture in training.mixtures])
    smallest = sizes[training.columns].min(axis=(0, 2, 3))
    names = np.insert(np.array(training.phones, object), SILENCE, "silence")
    if short := names[smallest < gaussians].tolist():
        data.warn(
            f"too little data for {gaussians} Gaussians a state, so these phones "
            f"have fewer: {' '.join(short)}. Add clips that hold them, or ask for fewer."
        )
    if len(sizes) < tied_states:
        data.warn(
            f"too little data for {tied_states} tied states, so there are "
            f"{len(sizes)}. Add clips, or ask for fewer."
        )
