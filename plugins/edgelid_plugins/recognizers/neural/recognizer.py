"""Runs the ONNX phone recognizer."""

from pathlib import Path

import numpy as np

from edgelid import api
from edgelid_plugins.recognizers.neural.settings import STRIDE, NeuralSettings

# Lower is faster, but a frame that crosses it then jolts the word scores.
_SURE_POSTERIOR = 0.8


class NeuralRecognizer(api.Recognizer):
    """A slimmed Whisper encoder with one CTC phone head for all languages, in int8 ONNX."""

    Settings = NeuralSettings  # type: ignore[assignment]
    settings: NeuralSettings

    def fit(self, data: api.TrainingSet, folder: Path) -> None:
        from edgelid_plugins.recognizers.neural.network.export import export
        from edgelid_plugins.recognizers.neural.network.quantisation import quantised
        from edgelid_plugins.recognizers.neural.training.trainer import (
            sample_features,
            train_network,
        )

        sample = sample_features(data)
        network, phones = train_network(self.settings, data, self.languages, sample)
        export(network, data.checkpoints / "float.onnx")
        export(quantised(network, sample), folder / "encoder.onnx")
        api.save_arrays(folder / "phones.npz", phones=phones, sure_posterior=_SURE_POSTERIOR)

    def load(self, folder: Path) -> None:
        self._session = api.load_onnx(folder / "encoder.onnx")
        arrays = api.load_arrays(folder / "phones.npz")
        self._topology = api.CtcTopology(arrays["phones"].tolist())
        self._sure = np.log(arrays["sure_posterior"])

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
        log_scores[:, 0] -= self.settings.blank_penalty
        log_odds = log_posteriors - best_log_posteriors[:, None]
        return api.Emissions(
            log_scores,
            features.frame_s * STRIDE * len(best) / len(firsts),
            self._topology,
            speech_s=_count_phones(log_odds, self.settings.counting_sharpness)
            / self.settings.phones_per_s,
            extras={"language_logits": language_logits},
            starts_s=features.frame_s * STRIDE * firsts,
        )


def _count_phones(log_odds: api.Floats, sharpness: float) -> float:
    """Phones rather than frames, since CTC is blank through most of any speech.

    `log_odds` are against each frame's best. A close second counts in part, so the sum never jumps.
    """
    shares = np.exp(sharpness * log_odds.clip(-10))
    shares = shares[:, 1:] / shares.sum(axis=1, keepdims=True)
    return float(shares[0].sum() + (shares[1:] - shares[:-1]).clip(0).sum())
