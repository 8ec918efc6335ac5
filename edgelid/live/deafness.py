"""Tells a deaf input from a quiet frequency."""

import time

from edgelid.live.config import ChannelConfig
from edgelid.live.faults import Faults
from edgelid.plugin.chunk import Delivery
from edgelid.plugin.idle import MAX_HELD_S

DEAF_AFTER_S = 2.0


class Deafness:
    def __init__(self, config: ChannelConfig, faults: Faults) -> None:
        self._config = config
        self._faults = faults
        self._component = f"channel {config.name}"
        self._due_at_s = self._spoke_at_s = time.monotonic()
        self.has_audio = False

    @property
    def is_ok(self) -> bool:
        return self.has_audio and not self._faults.has(self._component)

    def note_delivery(self, delivery: Delivery) -> None:
        # An empty chunk says that the source is well, unless it only tells of a loss.
        if len(delivery.chunk.audio.samples) or not delivery.chunk.loss:
            may_be_held = delivery.is_idle and delivery.chunk.carrier is None
            self._due_at_s, self.has_audio = time.monotonic() + MAX_HELD_S * may_be_held, True

    def note_transmission(self) -> None:
        self._spoke_at_s = time.monotonic()

    def is_starved(self, now_s: float) -> bool:
        return now_s - self._due_at_s > DEAF_AFTER_S

    def check(self, now_s: float, flat_s: float) -> None:
        """Report or clear deafness. `flat_s` is how long the input has been digital silence."""
        if cause := self._why_deaf(now_s, flat_s):
            self._faults.report(self._component, f"Deaf: {cause}")
        elif self.has_audio:
            self._faults.clear(self._component)

    def _why_deaf(self, now_s: float, flat_s: float) -> str | None:
        max_flat_s, max_quiet_s = self._config.max_flat_s, self._config.max_quiet_s
        if self.is_starved(now_s):
            return "no audio arrives. Check the source."
        if max_flat_s and flat_s > max_flat_s:
            return "only digital silence arrives. Unmute the input."
        if 0 < max_quiet_s < now_s - self._spoke_at_s:
            return f"no transmission for {max_quiet_s:g} s. Check the radio and its cable."
        return None
