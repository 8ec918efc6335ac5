"""Finds transmissions by how the sound moves, so that neither gain nor steady hiss matters."""

from typing import Annotated

from msgspec import Meta

from edgelid import api
from edgelid.api import Samples, Speech
from edgelid_plugins.segmenters.frame_buffer import FRAME_S, FrameBuffer, Sound
from edgelid_plugins.segmenters.squelch import Cause, SquelchDetector

_LAG_FRAMES = 3  # a frame moves if it sounds unlike the one this far back
# Each move adds 1 to the activity, and each still frame takes a little away.
_ACTIVITY_DECAY = 0.125
_ACTIVITY_TO_OPEN = 9  # a click, a squelch tail or a step in level makes less
_ACTIVITY_TO_GO_ON = 3

_LULL_FRAMES = 8  # longer than the closure of a "p", or a patch of lost audio
_IDLE_FRAMES = 19  # longer than a vowel, and shorter than the gap before a reply
_PADDING_FRAMES = 8  # kept on both sides of the speech, for its weak sounds
_PRE_ROLL_FRAMES = 75  # speech shows only once it has moved, so what came just before may be some
_MEMORY_FRAMES = 150


class EnergySegmenter(api.Segmenter):
    """Opens when the sound keeps moving; closes on a long pause or the squelch."""

    class Settings(api.Settings):
        rise_db: Annotated[float, Meta(gt=0)] = 4.0
        max_pause_s: Annotated[float, Meta(gt=0, le=60)] = 1.2

    settings: Settings

    def __init__(self, settings: Settings, rate_hz: int) -> None:
        super().__init__(settings, rate_hz)
        self._max_pause_frames = round(settings.max_pause_s / FRAME_S)
        self._buffer = FrameBuffer(rate_hz)
        self._squelch = SquelchDetector()
        self._latest: list[Sound] = []
        self._activity = 0.0
        self._lull_cause = Cause.PAUSE
        self._is_open = self._has_found_any = False
        # Positions, in frames from the start of the stream.
        self._now = self._onset = self._moved_at = self._spoke_at = self._first_unsent = 0

    def feed(self, samples: Samples) -> list[Speech]:
        pieces, rise_db = [], self.settings.rise_db
        sounds = self._buffer.extend(samples)
        earlier = (self._latest or sounds[:1] * _LAG_FRAMES) + sounds
        self._latest = earlier[-_LAG_FRAMES:]
        for sound, lagging in zip(sounds, earlier, strict=False):
            self._now += 1
            if abs(sound - lagging) > rise_db:
                self._follow_move()
            elif not self._is_open:
                self._follow_idle_frame()
            elif self._ends_with_still_frame():
                pieces.append(self._end())
        if not self._is_open:
            self._advance_to(self._now - _PRE_ROLL_FRAMES)
        elif len((piece := self._send(is_last=False)).samples):
            pieces.append(piece)
        self._buffer.forget_before(min(self._first_unsent, self._now - _MEMORY_FRAMES))
        return pieces

    def close(self) -> list[Speech]:
        if self._moved_at > self._first_unsent and not self._has_found_any:
            # A short clip holds little evidence, and no more will come. Let the model judge.
            self._is_open, self._spoke_at = True, self._moved_at
        return [self._end()] if self._is_open else []

    def _follow_move(self) -> None:
        self._moved_at = self._now
        if self._activity < _ACTIVITY_TO_OPEN:
            self._activity += 1
        if self._activity >= _ACTIVITY_TO_GO_ON:
            self._spoke_at = self._now
        if self._is_open:
            return
        if self._activity <= 1:
            self._onset = self._now
        elif self._activity >= _ACTIVITY_TO_OPEN:
            self._is_open = True
            self._advance_to(self._now - _PRE_ROLL_FRAMES)

    def _follow_idle_frame(self) -> None:
        still_frames = self._decay_activity()
        if still_frames >= _IDLE_FRAMES:
            self._advance_to(self._now - _PADDING_FRAMES)
            if still_frames % _IDLE_FRAMES == 0:
                self._squelch.idle_sound.vote_for(self._lull())

    def _ends_with_still_frame(self) -> bool:
        still_frames = self._decay_activity()
        if self._now - self._spoke_at + _LAG_FRAMES > self._max_pause_frames:
            self._squelch.doubt()
            return True
        if still_frames == _LULL_FRAMES:
            since = max(self._onset, self._now - _MEMORY_FRAMES)
            transmission = self._buffer.sounds(since, self._now - _LULL_FRAMES)
            silence_db = self._buffer.silence_db(self._now)
            self._lull_cause = self._squelch.explain(transmission, self._lull(), silence_db)
            if self._lull_cause is Cause.VOICE:
                self._spoke_at = self._now
            return self._lull_cause is Cause.SQUELCH
        if still_frames != _IDLE_FRAMES:
            return False
        # No voice is loud and steady for so long with no pitch, and a busy channel is never idle.
        since = self._now - 2 * _LULL_FRAMES
        if self._lull_cause is Cause.VOICE and self._buffer.is_hiss(since, self._now):
            self._squelch.note_loud_hiss(self._lull())
        return self._squelch.is_dead_air(self._lull())

    def _decay_activity(self) -> int:
        """Return for how many frames the sound has held still."""
        still_frames = self._now - self._moved_at + _LAG_FRAMES
        if self._activity > 0:
            self._activity = self._activity - _ACTIVITY_DECAY if still_frames < _IDLE_FRAMES else 0
        return still_frames

    def _lull(self) -> Sound:
        # Its first frames may hold the end of a decay.
        sounds = self._buffer.sounds(self._now - _LULL_FRAMES + 2, self._now)
        return sum(sounds) / len(sounds)

    def _advance_to(self, frame: int) -> None:
        if frame > self._first_unsent:
            self._first_unsent = frame

    def _end(self) -> Speech:
        self._is_open, self._has_found_any, self._activity = False, True, 0
        return self._send(is_last=True)

    def _send(self, is_last: bool) -> Speech:
        start = self._first_unsent
        self._advance_to(min(self._spoke_at + _PADDING_FRAMES, self._now))
        samples = self._buffer.samples(start, self._first_unsent)
        return Speech(samples, start * self._buffer.frame_samples, is_last)
