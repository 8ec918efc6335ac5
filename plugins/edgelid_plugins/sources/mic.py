"""A sound card's input, through PortAudio."""

from collections.abc import Iterator
from typing import Annotated

import numpy as np
from msgspec import Meta

from edgelid import api
from edgelid_plugins.sources.recorder import Recorder


class MicSource(api.Source):
    """A sound card, named by any part of its name, at the card's own rate."""

    class Settings(api.Settings):
        device: str | int = ""
        channels: Annotated[int, Meta(ge=1)] = 1

    settings: Settings
    max_flat_s = 10.0  # a working converter always has some noise
    _recorder: Recorder | None = None

    @classmethod
    def devices(cls) -> dict[str, str]:
        lister = Recorder()
        try:
            return lister.answer()["devices"]
        finally:
            lister.end()

    def open(self) -> None:
        self._recorder = Recorder(str(self.settings.device), str(self.settings.channels))
        self._rate_hz = self._recorder.answer()["rate_hz"]

    def chunks(self) -> Iterator[api.Chunk | None]:
        assert self._recorder is not None
        while True:
            overflowed, block = self._recorder.next_block()
            loss = "input overflow" if overflowed else None
            frames = np.frombuffer(block, np.float32).reshape(-1, self.settings.channels)
            for number, samples in enumerate(frames.T, 1):
                yield api.Chunk(api.Audio(samples, self._rate_hz), number, loss=loss)
            yield None
            self._recorder.rest_between_blocks(self.slack_s)

    def close(self) -> None:
        if self._recorder:
            self._recorder.end()
