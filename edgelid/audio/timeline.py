"""A file's frames with their times, from any time on.

A time is how much audio comes before, as in `identify`'s answers. Timestamps are no proof of that:
damage, joins and varying bit rates all part the two. So the way into a compressed file is by
landmarks, noted when it was decoded that far for an earlier span.
"""

import bisect
import functools
import itertools
import os
from collections.abc import Generator, Iterator
from typing import IO, NamedTuple

import av

from edgelid.audio.container import Track, open_track
from edgelid.audio.raw_format import RawFormat

TimedFrame = tuple[float, av.AudioFrame]

_LANDMARK_SPACING_S = 2.0
# These have no index, and FFmpeg would find a timestamp by reading all that comes before it.
_SOUGHT_BY_BYTE = {"aac", "ac3", "amr", "eac3", "mp3"}


class _Landmark(NamedTuple):
    time_s: float
    byte: int
    timestamp: int


def timed_frames(
    file: IO[bytes], raw: RawFormat | None, start_s: float
) -> Generator[TimedFrame, None, None]:
    """From `start_s`, or somewhat before."""
    state = os.fstat(file.fileno())
    version = (state.st_dev, state.st_ino, state.st_size, state.st_mtime_ns, raw)
    landmarks = _landmarks_of(version) if start_s else None
    for target_s in (start_s, 0.0):  # a seek may miss its landmark
        with open_track(file, raw) as track:
            cursor = _Cursor(track, landmarks)
            if not target_s or cursor.skip_towards(target_s):
                yield from cursor.frames()
                return


@functools.lru_cache(maxsize=256)
def _landmarks_of(file_version: object) -> list[_Landmark]:
    return []


class _Cursor:
    def __init__(self, track: Track, landmarks: list[_Landmark] | None) -> None:
        self._track, self._landmarks = track, landmarks
        self._packets = track.packets()
        self._time_s = 0.0

    def frames(self) -> Iterator[TimedFrame]:
        known, last_byte = self._landmarks, None
        for packet in self._packets:
            # The packets of an Ogg page share one position, so only the first can be found again.
            if known is not None and packet.pos is not None and packet.pos != last_byte:
                last_byte = packet.pos
                if not known or self._time_s >= known[-1].time_s + _LANDMARK_SPACING_S:
                    known.append(_Landmark(self._time_s, packet.pos, packet.pts or 0))
            for frame in self._track.decode(packet):
                yield self._time_s, frame
                self._time_s += frame.samples / frame.sample_rate

    def skip_towards(self, time_s: float) -> bool:
        """False if the place was lost, and the file must be opened again."""
        is_wav = self._track.container.format.name == "wav"
        try:
            if is_wav and self._track.decoder.name.startswith("pcm_"):
                return self._skip_by_counting(time_s)
            return self._skip_by_landmarks(time_s)
        except (av.FFmpegError, OSError, OverflowError):
            return False

    def _skip_by_counting(self, time_s: float) -> bool:
        rate_hz = self._track.decoder.sample_rate
        self._track.container.seek(int(time_s * rate_hz), stream=self._track.stream)
        self._landmarks, self._time_s = None, int(time_s * rate_hz) / rate_hz
        return True

    def _skip_by_landmarks(self, time_s: float) -> bool:
        known, container = self._landmarks or [], self._track.container
        passed = bisect.bisect(known, time_s, key=lambda landmark: landmark.time_s)
        if passed < 3:
            return True
        warm_up, goal = known[passed - 2 : passed]  # a packet draws on those before it
        if container.format.name in _SOUGHT_BY_BYTE:
            container.seek(warm_up.byte, unsupported_byte_offset=True)
        else:
            container.seek(warm_up.timestamp, stream=self._track.stream)
        for count, packet in enumerate(self._packets):
            if (packet.pos or 0) >= goal.byte:
                self._packets, self._time_s = itertools.chain([packet], self._packets), goal.time_s
                return count > 0 and packet.pos == goal.byte
            self._track.decode(packet)
        return False
