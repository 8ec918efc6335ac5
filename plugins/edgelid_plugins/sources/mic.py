"""A sound card's input, through PortAudio."""

from collections.abc import Iterator
from contextlib import closing, suppress
from typing import Annotated

import numpy as np
from msgspec import Meta

from edgelid import api
from edgelid_plugins.sources import sound_cards
from edgelid_plugins.sources.recorder import Recorder


class MicSource(api.Source):
    """A sound card, named by any part of its name, at the card's own rate."""

    class Settings(api.Settings):
        device: str | int = ""
        channels: Annotated[int, Meta(ge=1)] = 1

    settings: Settings
    max_flat_s = 10.0  # a working converter always has some noise
    _recorder: Recorder | None = None

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._wanted = str(settings.device)
        # Opening any source's card shifts the numbers, so a number becomes a name before that.
        if self._wanted.isdecimal():
            with suppress(api.EdgelidError), closing(Recorder()) as lister:  # `open` reports it
                self._wanted = sound_cards.name_of(int(self._wanted), lister.devices())

    @classmethod
    def devices(cls) -> dict[str, str]:
        with closing(Recorder()) as lister:
            inputs = sound_cards.inputs_among(lister.devices())
        return {each.name: each.about for each in inputs}

    def open(self) -> None:
        self._recorder = Recorder()
        listed = self._recorder.devices()
        if self._wanted.isdecimal():
            self._wanted = sound_cards.name_of(int(self._wanted), listed)
        device = sound_cards.choose(self._wanted, listed)
        self._recorder.start(listed.index(device), device, self.settings.channels)
        self._rate_hz = round(device.rate_hz)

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
            self._recorder.close()
