"""Runs the ONNX phone recognizer."""

from pathlib import Path

from edgelid import api
from edgelid_plugins.recognizers.neural.frames import FrameReader
from edgelid_plugins.recognizers.neural.settings import NeuralSettings
from edgelid_plugins.recognizers.neural.streams import ChunkedStream, Graph, WholeWindowStream

# Lower is faster, but a frame that crosses it then jolts the word scores.
_SURE_POSTERIOR = 0.8


class NeuralRecognizer(api.Streaming, api.Recognizer):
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
        # Kept with the weights, so that a model that reuses them runs them as they were trained.
        chunking = self.settings.chunk_frames, self.settings.context_frames
        api.save_arrays(
            folder / "phones.npz", phones=phones, sure_posterior=_SURE_POSTERIOR, chunking=chunking
        )

    def load(self, folder: Path) -> None:
        self._graph = Graph(api.load_onnx(folder / "encoder.onnx"))
        arrays = api.load_arrays(folder / "phones.npz")
        self._topology = api.CtcTopology(arrays["phones"].tolist())
        self._sure_posterior = float(arrays["sure_posterior"])
        self._chunking = arrays["chunking"].tolist() if "chunking" in arrays else None

    def start(self) -> api.StageStream:
        reader = FrameReader(self.settings, self._topology, self._sure_posterior)
        if not self._chunking:
            return WholeWindowStream(self._graph, reader)
        return ChunkedStream(self._graph, reader, *self._chunking)

    def run(self, features: api.Features) -> api.Emissions:
        return self.start().feed(features, is_last=True)
