import numpy as np

from edgelid import api


class Gate(api.Segmenter):
    """A transmission lasts while the level is above a fixed threshold."""

    class Settings(api.Settings):
        threshold: float = 0.003

    def __init__(self, settings: Settings, rate_hz: int) -> None:
        super().__init__(settings, rate_hz)
        # Frames of a fixed length make the result the same however the input is cut.
        self.frame_samples = rate_hz // 4
        self.unread = np.zeros(0, np.float32)
        self.position = 0
        self.is_open = False

    def feed(self, samples: api.Samples) -> list[api.Speech]:
        self.unread = np.concatenate([self.unread, samples])
        pieces = []
        while len(self.unread) >= self.frame_samples:
            frame, self.unread = np.split(self.unread, [self.frame_samples])
            if frame.std() > self.settings.threshold:
                self.is_open = True
                pieces.append(api.Speech(frame, self.position, is_last=False))
            else:
                pieces += self.close()
            self.position += len(frame)
        return pieces

    def close(self) -> list[api.Speech]:
        was_open, self.is_open = self.is_open, False
        return [api.Speech(self.unread[:0], self.position, is_last=True)] if was_open else []
