"""Runs the ONNX phone recognizer."""

from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta

from edgelid import api

STRIDE = 4
"""Feature frames in each output frame."""
_PHONES_PER_S = 12
_SURE_LOG_POSTERIOR = np.log(0.6)
# On hard audio the blank wins most frames, and a decoder would skip the words it should weigh.
_BLANK_PENALTY = 3.0


class NeuralRecognizer(api.Recognizer):
    """A slimmed Whisper encoder with one CTC phone head for all languages, in int8 ONNX."""

    class Settings(api.Settings):
        base: str = "openai/whisper-tiny"
        teacher: str = "openai/whisper-small"
        feed_forward_width: Annotated[int, Meta(gt=0)] = 768
        steps: Annotated[int, Meta(gt=0)] = 10_000
        blend_step: Annotated[int, Meta(ge=0)] = 0
        batch_s: Annotated[float, Meta(gt=0)] = 128.0
        learning_rate: Annotated[float, Meta(gt=0)] = 5e-4
        teacher_weight: Annotated[float, Meta(ge=0)] = 24.0
        language_weight: Annotated[float, Meta(ge=0)] = 0.7

    settings: Settings

    def fit(self, data: api.TrainingSet, folder: Path) -> None:
        from edgelid_plugins.recognizers.neural.export import export_float, export_int8
        from edgelid_plugins.recognizers.neural.training import sample_features, train_network

        sample = sample_features(data)
        network, phones = train_network(self.settings, data, self.languages, sample)
        export_float(network, data.checkpoints / "float.onnx")
        export_int8(network, sample, folder / "encoder.onnx")
        api.save_arrays(folder / "phones.npz", phones=phones)

    def load(self, folder: Path) -> None:
        self._session = api.load_onnx(folder / "encoder.onnx")
        self._topology = api.CtcTopology(api.load_arrays(folder / "phones.npz")["phones"].tolist())

    def run(self, features: api.Features) -> api.Emissions:
        frames = features.frames[None, : len(features.frames) // STRIDE * STRIDE]
        [log_posteriors], [language_logits] = self._session.run(None, {"features": frames})
        # Phones are counted rather than frames, since CTC is blank through most of any speech.
        best = log_posteriors.argmax(axis=1)
        is_new = np.diff(best, prepend=-1) != 0
        phones = np.count_nonzero(best[is_new])
        # A run of frames that are sure of the same thing is searched as one, a third faster.
        is_unsure = log_posteriors.max(axis=1) < _SURE_LOG_POSTERIOR
        firsts = np.flatnonzero(is_new | is_unsure | np.roll(is_unsure, 1))
        log_scores = np.maximum.reduceat(log_posteriors, firsts)
        log_scores[:, 0] -= _BLANK_PENALTY
        return api.Emissions(
            log_scores,
            features.frame_s * STRIDE * len(best) / len(firsts),
            self._topology,
            speech_s=int(phones) / _PHONES_PER_S,
            extras={"language_logits": language_logits},
            starts_s=features.frame_s * STRIDE * firsts,
        )
