"""Finds transmissions by how the level moves, so that neither gain nor steady hiss matters."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from msgspec import Meta
from numpy.lib.stride_tricks import sliding_window_view

from edgelid import api
from edgelid.api import Samples, Speech

FRAME_S = 0.02
_FLOOR_FRAMES = 50  # the noise floor is the lowest level of the last second
_ONSET_FRAMES = 3  # a click is shorter
_MARGIN_FRAMES = 8  # kept on both sides of the speech, for its weak sounds
_SILENCE_DBFS = -95  # below one 16-bit step, so that dither equals digital silence
_SQUELCH_FRAMES = 12
_SQUELCH_DROP_DB = 12
_MAX_CARRIER_SNR_DB = 50  # audio cleaner than this has no carrier hiss to lose


@dataclass
class _Transmission:
    """Positions are in frames from the start of the stream."""

    sent_until: int
    active_until: int
    peak_db: float
    hiss_db: float
    dropped_frames: int = 0
    drop_db: float = 0.0

    def squelch_closed(self, level_db: float) -> bool:
        """Whether the level has stayed far below the carrier's own hiss for long enough."""
        has_hiss = self.hiss_db > self.peak_db - _MAX_CARRIER_SNR_DB
        if has_hiss and level_db < self.hiss_db - _SQUELCH_DROP_DB:
            self.drop_db = min(self.drop_db, level_db) if self.dropped_frames else level_db
            self.dropped_frames += 1
            return self.dropped_frames >= _SQUELCH_FRAMES
        # A brief drop shows that the background is lower than thought, unless it was lost audio.
        if self.dropped_frames and self.drop_db > _SILENCE_DBFS:
            self.hiss_db = self.drop_db
        self.dropped_frames = 0
        if level_db < self.hiss_db:
            self.hiss_db = level_db
        elif level_db > self.peak_db:
            self.peak_db = level_db
        return False


class EnergySegmenter(api.Segmenter):
    """Opens when the level rises over the noise floor; closes on a long pause or on the squelch."""

    class Settings(api.Settings):
        rise_db: Annotated[float, Meta(gt=0)] = 6.0
        max_pause_s: Annotated[float, Meta(gt=0)] = 1.0

    settings: Settings

    def __init__(self, settings: Settings, rate_hz: int) -> None:
        super().__init__(settings, rate_hz)
        self._frame_samples = round(FRAME_S * rate_hz)
        self._max_pause_frames = round(settings.max_pause_s / FRAME_S)
        self._held: Samples = np.zeros(0, np.float32)
        self._first_held_frame = 0
        self._levels_db = np.full(_FLOOR_FRAMES, np.inf, np.float32)
        self._next_frame = 0
        self._idle_since = 0
        self._active_run = 0
        self._open: _Transmission | None = None

    def feed(self, samples: Samples) -> list[Speech]:
        self._held = np.concatenate([self._held, samples])
        unread = self._held[(self._next_frame - self._first_held_frame) * self._frame_samples :]
        count = len(unread) // self._frame_samples
        if not count:
            return []
        power = unread[: count * self._frame_samples].reshape(count, -1).var(axis=1)
        new_db = np.maximum(10 * np.log10(power + 1e-20), _SILENCE_DBFS)
        levels_db = np.concatenate([self._levels_db, new_db])
        windows_db = sliding_window_view(levels_db, _FLOOR_FRAMES)[1:]
        is_active = new_db > windows_db.min(axis=1) + self.settings.rise_db
        pieces = []
        for index, (level_db, active) in enumerate(
            zip(new_db.tolist(), is_active.tolist(), strict=True)
        ):
            self._next_frame += 1
            self._active_run = self._active_run + 1 if active else 0
            if self._open is None:
                if self._active_run >= _ONSET_FRAMES:
                    self._open = self._begin(windows_db[index])
            elif self._has_ended(self._open, level_db):
                pieces += self.close()
        self._levels_db = levels_db[-_FLOOR_FRAMES:]
        if self._open and self._open.active_until > self._open.sent_until:
            pieces.append(self._send(self._open, self._open.active_until, is_last=False))
        self._forget_before(self._open.sent_until if self._open else self._earliest_start())
        return pieces

    def close(self) -> list[Speech]:
        if (transmission := self._open) is None:
            return []
        carrier_end = self._next_frame - transmission.dropped_frames
        end = max(
            min(transmission.active_until + _MARGIN_FRAMES, carrier_end), transmission.active_until
        )
        self._open, self._idle_since = None, self._next_frame
        return [self._send(transmission, end, is_last=True)]

    def _begin(self, recent_db: np.ndarray) -> _Transmission:
        # Speech that was under way before the floor was known shows only in hindsight.
        earliest = self._earliest_start()
        candidates_db = recent_db[-(self._next_frame - earliest) :]
        first_loud = int(np.argmax(candidates_db > recent_db.min() + self.settings.rise_db))
        start = max(earliest, self._next_frame - len(candidates_db) + first_loud - _MARGIN_FRAMES)
        level_db = float(recent_db[-1])
        return _Transmission(start, self._next_frame, peak_db=level_db, hiss_db=level_db)

    def _has_ended(self, transmission: _Transmission, level_db: float) -> bool:
        if transmission.squelch_closed(level_db):
            return True
        if self._active_run >= 2 and not transmission.dropped_frames:
            transmission.active_until = self._next_frame
        return self._next_frame - transmission.active_until > self._max_pause_frames

    def _earliest_start(self) -> int:
        return max(self._idle_since, self._next_frame - _FLOOR_FRAMES)

    def _send(self, transmission: _Transmission, until: int, is_last: bool) -> Speech:
        start, transmission.sent_until = transmission.sent_until, until
        first, last = ((f - self._first_held_frame) * self._frame_samples for f in (start, until))
        return Speech(self._held[first:last], start * self._frame_samples, is_last)

    def _forget_before(self, frame: int) -> None:
        self._held = self._held[(frame - self._first_held_frame) * self._frame_samples :]
        self._first_held_frame = frame
