"""Tells a carrier that has dropped from a speaker who has paused."""

import math
from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from edgelid_plugins.segmenters.frame_buffer import Sound
from edgelid_plugins.segmenters.idle_sound import IdleSound

_FADE_FRAMES = 3  # a squelch is not instant, and does not fall on a frame's edge
_SMEAR_FRAMES = 8  # how far MP3 coding spreads a cut
_MIN_FRAMES = 8
_UNLIKE_HISS_DB = 7
_SAME_QUIET_DB = 4
_MAX_CARRIER_SNR_DB = 45
_SAME_AS_SILENCE_DB = 4
# What one lull can add to the belief in a squelch, or take from it.
_MOST_FOR_DB, _MOST_AGAINST_DB = 15, -12
_LATEST_SHARE = 0.3
_MICROPHONE_BELIEF_DB = -5  # it takes two voices dying away to get here


class Cause(Enum):
    """Why the sound of a transmission has come to a lull."""

    VOICE = auto()  # a held vowel, or speech that a radio has squeezed to one level
    PAUSE = auto()
    SQUELCH = auto()


class SquelchDetector:
    """One lull is often unclear, but a channel ends all its transmissions in the same way."""

    def __init__(self) -> None:
        self.idle_sound = IdleSound()
        self._below_any_hiss_db = -math.inf
        self._quiet_db = math.inf
        self._belief_db = 0.0
        """Above 0 if the sound has lately been cut down to `_quiet_db`, and not died away."""

    def doubt(self) -> None:
        """A transmission has ended with no squelch, so the receiver may have changed."""
        self._belief_db = min(self._belief_db, 0)

    def explain(self, transmission: Sequence[Sound], lull: Sound, silence_db: float) -> Cause:
        """`lull` is the steady sound that follows `transmission`."""
        levels_db = [sound.real for sound in transmission]
        ranked_db = sorted(levels_db[:-_FADE_FRAMES])
        self._below_any_hiss_db = silence_db + _SAME_AS_SILENCE_DB
        if len(ranked_db) < _MIN_FRAMES:
            return Cause.PAUSE
        median_db = ranked_db[len(ranked_db) // 2]
        self._below_any_hiss_db = max(median_db - _MAX_CARRIER_SNR_DB, self._below_any_hiss_db)
        hiss_db = ranked_db[1 + len(ranked_db) // 30]  # a few frames may be lost audio
        if lull.real > hiss_db + _UNLIKE_HISS_DB:
            # With no squelch, an AM receiver turns its gain up when the carrier goes.
            return Cause.SQUELCH if self.idle_sound.matches(lull) else Cause.VOICE
        below_hiss_db = hiss_db - lull.real - _UNLIKE_HISS_DB
        abruptness_db = _abruptness_db([*levels_db, lull.real], median_db - hiss_db)
        is_squelched = self._is_squelched(lull.real, min(below_hiss_db, abruptness_db))
        return Cause.SQUELCH if is_squelched else Cause.PAUSE

    def note_loud_hiss(self, lull: Sound) -> None:
        """Through a squelch it can only be the cockpit, brought up by the sender's compressor."""
        if self._belief_db <= 0:
            self.idle_sound.vote_for(lull)

    def is_dead_air(self, lull: Sound) -> bool:
        """For a lull that has lasted. No carrier is so quiet, though a microphone may be."""
        as_quiet_as_ever_db = self._quiet_db + _SAME_QUIET_DB
        is_silent = lull.real < min(self._below_any_hiss_db, as_quiet_as_ever_db)
        return is_silent and self._belief_db > _MICROPHONE_BELIEF_DB

    def _is_squelched(self, lull_db: float, evidence_db: float) -> bool:
        if abs(lull_db - self._quiet_db) > _SAME_QUIET_DB:
            if lull_db > self._quiet_db and not self._belief_db <= 0 < evidence_db:
                return False  # the channel can be quieter than this, so the carrier is still up
            self._belief_db = 0
        self._quiet_db = lull_db
        evidence_db = min(max(evidence_db, _MOST_AGAINST_DB), _MOST_FOR_DB)
        self._belief_db += _LATEST_SHARE * (evidence_db - self._belief_db)
        return self._belief_db > 0


def _abruptness_db(levels_db: Sequence[float], voice_db: float) -> float:
    """Above 0 if the last fall is too steep for a voice that stands `voice_db` over its hiss.

    A radio's voice is close to its hiss, and a clean one falls a long way by itself. A word or two
    says little about either. The numbers were fitted to simulated radio and to clean speech.
    """
    fall_db = max(before - after for before, after in pairwise(levels_db[-_SMEAR_FRAMES - 1 :]))
    return fall_db - 0.75 * voice_db + 5 - 200 / len(levels_db)
