"""The recent past of a stream of samples."""

from collections import deque

import numpy as np

from edgelid.audio.samples import Samples

_SMALL_CHUNK = 4096


class History:
    """Holds the latest addition, and at least `length` samples before it."""

    def __init__(self, length: int) -> None:
        self._length = length
        self._chunks: deque[Samples] = deque()
        self.start = self.end = 0
        """What is held, counted from the first sample ever added."""

    def add(self, samples: Samples) -> None:
        while self._chunks and self.end - self.start - len(self._chunks[0]) >= self._length:
            self.start += len(self._chunks.popleft())
        # Packets are joined, so that `between` has few to walk. The caller may reuse its buffer.
        is_small = self._chunks and len(self._chunks[-1]) < _SMALL_CHUNK
        self._chunks.append(
            np.concatenate([self._chunks.pop(), samples] if is_small else [samples])
        )
        self.end += len(samples)

    def between(self, start: int, end: int) -> Samples:
        parts, position = [np.zeros(0, np.float32)], self.end
        for chunk in reversed(self._chunks):
            if position <= start:
                break
            position -= len(chunk)
            parts.append(chunk[max(start - position, 0) : max(end - position, 0)])
        return np.concatenate(parts[::-1])
