"""The plugin kind that finds transmissions."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

from edgelid.audio.samples import Samples
from edgelid.plugin.base import Plugin


@dataclass(frozen=True)
class Speech:
    """The next piece of a transmission."""

    samples: Samples
    start_sample: int
    """Counted from the first sample that the segmenter was fed."""
    is_last: bool


class Segmenter(Plugin, ABC):
    """Finds the transmissions in one channel. How its input is cut must not move them."""

    def __init__(self, settings: Any, rate_hz: int) -> None:
        super().__init__(settings)
        self.rate_hz = rate_hz

    @abstractmethod
    def feed(self, samples: Samples) -> list[Speech]: ...

    @abstractmethod
    def close(self) -> list[Speech]:
        """End any open transmission."""
