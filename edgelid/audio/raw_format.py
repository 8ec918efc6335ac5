"""What a headerless file cannot say about itself."""

from dataclasses import dataclass

from edgelid.audio.samples import check_channels, check_rate
from edgelid.errors import EdgelidError, suggest

RAW_ENCODINGS = {
    "alaw": "ALAW",
    "mulaw": "ULAW",
    "u8": "PCM_U8",
    "s16le": "PCM_16",
    "s24le": "PCM_24",
    "s32le": "PCM_32",
    "f32le": "FLOAT",
}


@dataclass(frozen=True)
class RawFormat:
    encoding: str
    rate_hz: int = 8000
    channels: int = 1

    @classmethod
    def parse(cls, text: str) -> "RawFormat":
        encoding, *numbers = text.lower().split(":")
        if encoding not in RAW_ENCODINGS:
            raise EdgelidError(
                f"No encoding is called {encoding!r}. {suggest(encoding, RAW_ENCODINGS)}"
            )
        if len(numbers) > 2 or not all(number.isdecimal() for number in numbers):
            raise EdgelidError(f"{text!r} is not a raw format. Write ENCODING[:RATE[:CHANNELS]].")
        raw = cls(encoding, *map(int, numbers))
        check_rate(raw.rate_hz)
        check_channels(raw.channels)
        return raw
