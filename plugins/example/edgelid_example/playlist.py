from collections.abc import Iterator
from pathlib import Path

import numpy as np

from edgelid import api

RATE_HZ = 16_000


class Playlist(api.Source):
    """Plays each file of a folder as one transmission."""

    class Settings(api.Settings):
        folder: Path
        pattern: str = "*"

    live = False  # it can wait for the engine, so no audio need be shed
    finite = True

    def open(self) -> None:
        self.files = sorted(self.settings.folder.glob(self.settings.pattern))
        if not self.files:
            raise api.EdgelidError(f"No file in {self.settings.folder} matches. Check the path.")

    def chunks(self) -> Iterator[api.Chunk]:
        gap = api.Audio(np.zeros(RATE_HZ, np.float32), RATE_HZ)
        for file in self.files:
            # The carrier flag marks the transmissions, so the segmenter is not asked.
            yield api.Chunk(api.read_audio(file).resampled(RATE_HZ), carrier=True)
            yield api.Chunk(gap, carrier=False)
