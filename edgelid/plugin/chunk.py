"""What a source gives."""

from dataclasses import dataclass

from edgelid.audio.samples import Audio


@dataclass(frozen=True)
class Chunk:
    audio: Audio
    """The source must not change its samples afterwards."""
    channel: int = 1
    """Which of the source's channels, counted from 1."""
    carrier: bool | None = None
    """The radio's squelch or PTT, if the source knows it."""
    loss: str | None = None
    """Why audio is missing just before this chunk, if any is: `input overflow`."""


@dataclass(frozen=True, slots=True)
class Delivery:
    chunk: Chunk
    is_idle: bool
    """Whether the channel's sound has been steady for a while, so that more may be held back."""
