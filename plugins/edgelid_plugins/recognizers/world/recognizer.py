"""Runs the ONNX graph."""

from pathlib import Path

import numpy as np

from edgelid import api
from edgelid_plugins.classifiers.regression import log_softmax
from edgelid_plugins.recognizers.world.features import RATE_HZ, whisper_features
from edgelid_plugins.recognizers.world.settings import WorldSettings


class WorldRecognizer(api.Recognizer):
    """Whisper's language detection without its padding, tuned for radio, in int8 ONNX."""

    Settings = WorldSettings  # type: ignore[assignment]
    settings: WorldSettings

    def fit(self, data: api.TrainingSet, folder: Path) -> None:
        from edgelid_plugins.recognizers.world.training.export import export
        from edgelid_plugins.recognizers.world.training.quantisation import quantised
        from edgelid_plugins.recognizers.world.training.tuning import tuned_network

        if data.rate_hz != RATE_HZ:
            raise api.EdgelidError(f"Stage {data.stage!r} hears {RATE_HZ} Hz. Set rate_hz to that.")
        network = tuned_network(self.settings, data, self.languages)
        export(quantised(network, data), folder / "whisper.onnx")

    def load(self, folder: Path) -> None:
        self._session = api.load_onnx(folder / "whisper.onnx")

    def run(self, audio: api.Audio) -> api.Emissions:
        """One frame for the whole window, with a column for each language after the blank's.

        The extra `hidden` is the encoder's output, with a row for each 40 ms.
        """
        features = whisper_features(audio.resampled(RATE_HZ).samples)
        pooling = np.array(1 if audio.duration_s <= self.settings.full_rate_s else 2, np.int64)
        logits, [frames] = self._session.run(None, {"features": features[None], "pooling": pooling})
        blank = np.full((1, 1), np.finfo(np.float32).min)
        return api.Emissions(
            np.concatenate([blank, log_softmax(logits)], axis=1),
            audio.duration_s,
            api.CtcTopology(self.languages),
            speech_s=audio.duration_s,
            extras={"hidden": frames[:: 2 // pooling]},
        )
