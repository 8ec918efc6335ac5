"""Stand-in stages that stream. They give what those of `toy_speech` give."""

import numpy as np

from edgelid import api
from edgelid.testing.toy_speech import FRAME_SAMPLES, ToyAcousticModel, ToyFrontend


class StreamingFrontend(api.Streaming, ToyFrontend):
    def start(self) -> api.StageStream:
        return _Framer(self)


class _Framer(api.StageStream):
    def __init__(self, frontend: ToyFrontend) -> None:
        self._frontend = frontend
        self._unframed = np.zeros(0, np.float32)

    def feed(self, audio: api.Audio, *, is_last: bool) -> api.Features:
        samples = np.concatenate([self._unframed, audio.samples])
        whole, self._unframed = np.split(samples, [len(samples) // FRAME_SAMPLES * FRAME_SAMPLES])
        return self._frontend.run(api.Audio(whole, audio.rate_hz))


class StreamingAcousticModel(api.Streaming, api.StageStream, ToyAcousticModel):
    """Each frame stands alone, so it has no state and is its own stream."""

    def start(self) -> api.StageStream:
        return self

    def feed(self, features: api.Features, *, is_last: bool) -> api.Emissions:
        return self.run(features)
