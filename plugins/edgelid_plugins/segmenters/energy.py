"""Finds transmissions by how the sound moves, so that neither gain nor steady hiss matters."""

import math
from dataclasses import dataclass
from typing import Annotated

from msgspec import Meta

from edgelid import api
from edgelid.api import Samples, Speech
from edgelid_plugins.segmenters.frame_buffer import FRAME_S, FrameBuffer
from edgelid_plugins.segmenters.squelch import ASKED_AT_FRAMES, SquelchDetector
from edgelid_plugins.segmenters.steadiness import Steadiness

_FLOOR_CREEP_DB = 0.1  # a frame
_FAINT_SHARE = 0.6  # of the rise: too little to open a transmission, but not a pause
# Noise stays within these, and speech soon leaves them.
_STEADY_LEVEL_DB, _STEADY_TILT_DB = 4.0, 6.5
# What a sound that has held still for this many frames may be:
_NEW_COLOUR_FRAMES = 3
_SYLLABLE_FRAMES = 5
_NOISE_FRAMES = 16
_BACKGROUND_FRAMES = 22

_MIN_MOVING_FRAMES = 8  # a click, a squelch tail or a step in level moves for fewer
_MARGIN_FRAMES = 8  # kept on both sides of the speech, for its weak sounds
_HINDSIGHT_FRAMES = 75
_MEMORY_FRAMES = 150


@dataclass
class _Transmission:
    """Positions are in frames from the start of the stream."""

    onset: int
    sent_until: int
    active_until: int
    moving_frames: int = 0
    has_turned: bool = False
    """A fade only rises."""

    @property
    def is_speech(self) -> bool:
        return self.has_turned and self.moving_frames >= _MIN_MOVING_FRAMES


class EnergySegmenter(api.Segmenter):
    """Opens when the sound moves above the noise floor; closes on a long pause or the squelch."""

    class Settings(api.Settings):
        rise_db: Annotated[float, Meta(gt=0)] = 5.0
        max_pause_s: Annotated[float, Meta(gt=0, le=60)] = 1.2

    settings: Settings

    def __init__(self, settings: Settings, rate_hz: int) -> None:
        super().__init__(settings, rate_hz)
        self._max_pause_frames = round(settings.max_pause_s / FRAME_S)
        self._buffer = FrameBuffer(rate_hz)
        self._squelch = SquelchDetector()
        self._level, self._tilt = Steadiness(_STEADY_LEVEL_DB), Steadiness(_STEADY_TILT_DB)
        self._floor_db = math.inf
        self._was_loud = self._has_found_any = False
        self._faint_frames = 0
        self._now = self._heard_at = self._earliest_start = 0
        self._squelched_at = self._learnt_at = -_MEMORY_FRAMES
        self._open: _Transmission | None = None

    def feed(self, samples: Samples) -> list[Speech]:
        pieces, level = [], self._level
        for level_db, tilt_db in self._buffer.extend(samples):
            self._now += 1
            self._follow_sound(level_db, tilt_db)
            if self._open and self._now - self._heard_at > self._max_pause_frames:
                pieces += self._end()
            if level.frames in ASKED_AT_FRAMES and self._has_squelch_closed():
                pieces += self._end()
                self._squelched_at = self._now
            is_squelched = self._now - level.frames < self._squelched_at
            if is_squelched or level.frames >= _NOISE_FRAMES <= self._tilt.frames:
                self._follow_steady_sound(is_squelched)
        keep_from = self._now - _MEMORY_FRAMES
        if transmission := self._open:
            if transmission.is_speech and len((piece := self._send(transmission, False)).samples):
                pieces.append(piece)
            keep_from = min(keep_from, transmission.sent_until)
        self._buffer.forget_before(keep_from)
        return pieces

    def close(self) -> list[Speech]:
        peak_db = max(self._buffer.levels_db(self._hindsight(), self._now), default=-math.inf)
        has_sound = self._open or peak_db > self._floor_db + self.settings.rise_db
        if has_sound and not self._has_found_any:
            # A short clip holds little evidence, and no more will come. Let the model judge.
            self._open = self._open or self._begin()
            self._open.moving_frames, self._open.has_turned = _MIN_MOVING_FRAMES, True
        if self._open:
            steady_since = self._now - min(self._level.frames, self._tilt.frames)
            self._open.active_until = max(self._open.active_until, steady_since)
        return self._end()

    def _follow_sound(self, level_db: float, tilt_db: float) -> None:
        has_fallen = self._level.follow(level_db) < 0
        self._tilt.follow(tilt_db)
        self._floor_db += _FLOOR_CREEP_DB
        if level_db < self._floor_db:
            self._floor_db = level_db
        rise = (level_db - self._floor_db) / self.settings.rise_db
        is_loud = rise > 1
        self._faint_frames = self._faint_frames + 1 if rise > _FAINT_SHARE else 0
        stays_loud, self._was_loud = is_loud and self._was_loud, is_loud
        # Speech that a radio has squeezed to one level still changes its colour.
        changes_colour = self._tilt.frames <= _NEW_COLOUR_FRAMES < self._level.frames
        if changes_colour or stays_loud or self._faint_frames > 2:
            self._heard_at = self._now
        if changes_colour or (stays_loud and self._level.frames <= _SYLLABLE_FRAMES):
            self._open = self._open or self._begin()
            self._open.active_until = self._now
            self._open.moving_frames += 1
        if self._open and (has_fallen or changes_colour):
            self._open.has_turned = True

    def _follow_steady_sound(self, is_squelched: bool) -> None:
        frames, is_idle = self._level.frames, not (self._open and self._open.is_speech)
        if is_idle and self._now - self._learnt_at > min(frames, _MEMORY_FRAMES):
            self._learnt_at = self._now
            self._squelch.learn_background(
                self._buffer.frames(self._now - _MARGIN_FRAMES, self._now)
            )
        if is_squelched or min(frames, self._tilt.frames) >= _BACKGROUND_FRAMES:
            self._floor_db = self._level.low_db
            if is_idle:
                self._open = None
                self._earliest_start = max(self._earliest_start, self._now - _MARGIN_FRAMES)

    def _has_squelch_closed(self) -> bool:
        if not (self._open and self._open.is_speech):
            return False
        steady_since = self._now - self._level.frames
        since = min(max(self._open.onset, self._now - _MEMORY_FRAMES), steady_since)
        return self._squelch.has_closed(
            self._buffer.levels_db(since, steady_since),
            self._buffer.frames(since, steady_since),
            (self._level.low_db + self._level.high_db) / 2,
            self._buffer.frames(steady_since, self._now),
        )

    def _hindsight(self) -> int:
        """Speech shows only once it has moved, so all since the last background may be speech."""
        return max(self._earliest_start, self._now - _HINDSIGHT_FRAMES)

    def _begin(self) -> _Transmission:
        return _Transmission(self._now - 1, self._hindsight(), self._now)

    def _end(self) -> list[Speech]:
        transmission, self._open = self._open, None
        if not (transmission and transmission.is_speech):
            return []
        last = self._send(transmission, is_last=True)
        self._has_found_any, self._earliest_start = True, transmission.sent_until
        return [last]

    def _send(self, transmission: _Transmission, is_last: bool) -> Speech:
        start = transmission.sent_until
        transmission.sent_until = min(transmission.active_until + _MARGIN_FRAMES, self._now)
        samples = self._buffer.frames(start, transmission.sent_until).ravel()
        return Speech(samples, start * self._buffer.frame_samples, is_last)
