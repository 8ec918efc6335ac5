"""Runs the ONNX phone recognizer."""

from pathlib import Path
from typing import Annotated

import numpy as np
from msgspec import Meta

from edgelid import api

STRIDE = 4
"""Feature frames in each output frame."""
_PHONES_PER_S = 12
# Lower is faster, but a frame that crosses it then jolts the word scores.
_SURE_POSTERIOR = 0.8
_SURE_POSTERIOR_UNLESS_STORED = 0.6
_COUNTING_SHARPNESS = 4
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
        from edgelid_plugins.recognizers.neural.export import export, in_int8
        from edgelid_plugins.recognizers.neural.training import sample_features, train_network

        sample = sample_features(data)
        network, phones = train_network(self.settings, data, self.languages, sample)
        export(network, data.checkpoints / "float.onnx")
        export(in_int8(network, sample), folder / "encoder.onnx")
        api.save_arrays(folder / "phones.npz", phones=phones, sure_posterior=_SURE_POSTERIOR)

    def load(self, folder: Path) -> None:
        self._session = api.load_onnx(folder / "encoder.onnx")
        arrays = api.load_arrays(folder / "phones.npz")
        self._topology = api.CtcTopology(arrays["phones"].tolist())
        self._sure = np.log(arrays.get("sure_posterior", _SURE_POSTERIOR_UNLESS_STORED))

    def run(self, features: api.Features) -> api.Emissions:
        frames = features.frames[None, : len(features.frames) // STRIDE * STRIDE]
        [log_posteriors], [language_logits] = self._session.run(None, {"features": frames})
        best = log_posteriors.argmax(axis=1)
        best_log_posteriors = log_posteriors.max(axis=1)
        # A run of frames that are sure of the same thing is searched as one, which is faster.
        is_first = best_log_posteriors < self._sure
        is_first[1:] |= is_first[:-1] | (best[1:] != best[:-1])
        is_first[0] = True
        [firsts] = is_first.nonzero()
        log_scores = np.maximum.reduceat(log_posteriors, firsts)
        log_scores[:, 0] -= _BLANK_PENALTY
        return api.Emissions(
            log_scores,
            features.frame_s * STRIDE * len(best) / len(firsts),
            self._topology,
            speech_s=_count_phones(log_posteriors - best_log_posteriors[:, None]) / _PHONES_PER_S,
            extras={"language_logits": language_logits},
            starts_s=features.frame_s * STRIDE * firsts,
        )


def _count_phones(log_odds: api.Floats) -> float:
    """Phones rather than frames, since CTC is blank through most of any speech.

    `log_odds` are against each frame's best. A close second counts in part, so the sum never jumps.
    """
    shares = np.exp(_COUNTING_SHARPNESS * log_odds.clip(-10))
    shares = shares[:, 1:] / shares.sum(axis=1, keepdims=True)
    return float(shares[0].sum() + (shares[1:] - shares[:-1]).clip(0).sum())
