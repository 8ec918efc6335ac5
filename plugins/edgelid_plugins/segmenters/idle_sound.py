"""What a channel sounds like between transmissions."""

from edgelid_plugins.segmenters.frame_buffer import Sound

_SAME_SOUND_DB = 2.0
_MAX_LEAD = 8  # how many votes a new sound needs to take over
_LATEST_SHARE = 0.3


class IdleSound:
    """It goes by a majority, since a waiting carrier or a long vowel also passes for idle."""

    def __init__(self) -> None:
        self._sound: Sound | None = None
        self._lead = 0

    def matches(self, sound: Sound) -> bool:
        return self._sound is not None and abs(sound - self._sound) < _SAME_SOUND_DB

    def vote_for(self, sound: Sound) -> None:
        if self._sound is None or not self._lead:
            self._sound = sound
        if self.matches(sound):
            self._sound += _LATEST_SHARE * (sound - self._sound)
            self._lead = min(self._lead + 1, _MAX_LEAD)
        else:
            self._lead -= 1
