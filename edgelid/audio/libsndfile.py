"""Gets all of a file's audio out of libsndfile, which stops early without a word."""

import mmap
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO

import numpy as np
import soundfile

from edgelid.audio.raw_format import RAW_ENCODINGS, RawFormat
from edgelid.audio.samples import Samples, check_channels, check_rate

Block = tuple[Samples, int]
"""Up to a second, shaped (frames, channels), and its rate."""

_MP3_FRAME_START = re.compile(rb"\xff[\xe2-\xfd][\x10-\xef]")
_MAX_TAG_BYTES = 4096


class UndecodableError(Exception):
    """Says which part of the file libsndfile cannot read."""


class _ForwardOnly(soundfile.SoundFile):
    def seekable(self) -> bool:
        # soundfile would seek after each read, which fails when a header overstates the length.
        return False


def decode(file: IO[bytes], raw: RawFormat | None) -> Iterator[Block]:
    """`file` is a real one, with a name."""
    # By name, since some formats, and MP3s that start in mid-frame, are known by their suffix.
    if not (sound := _open_at(file, 0, raw) or _open(os.fsencode(file.name))):
        raise UndecodableError("is not audio that libsndfile can read")
    with sound:
        if sound.format == "MP3":
            yield from _mp3_blocks(file)
            return
        yield from _blocks(sound)
        # Other formats state their length, and may keep anything after it.
        if sound.format in ("FLAC", "OGG") or not sound.frames:
            unread = os.read(file.fileno(), 1 << 20)
            if len(unread.strip(b"\0")) > _MAX_TAG_BYTES:
                raise UndecodableError("is damaged, unfinished or several files joined")


def _mp3_blocks(file: IO[bytes]) -> Iterator[Block]:
    """The decoder stops at a guessed length, at damage and at a join. Go on from there."""
    with mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        start = 0
        while start < len(content):
            if sound := _open_at(file, start):
                with sound:
                    yield from _blocks(sound)
            searched_to = max(start + 1, os.lseek(file.fileno(), 0, os.SEEK_CUR))
            found = _MP3_FRAME_START.search(content, searched_to)
            start = found.start() if found else len(content)


def _blocks(sound: soundfile.SoundFile) -> Iterator[Block]:
    check_rate(sound.samplerate)
    check_channels(sound.channels)
    while True:
        block = np.full((sound.samplerate, sound.channels), np.nan, np.float32)
        try:
            frames = sound.read(len(block), out=block)
        except soundfile.LibsndfileError:
            # The file was cut short. What the decoder filled in before it stopped is good.
            if len(frames := block[~np.isnan(block[:, 0])]):
                yield frames, sound.samplerate
            return
        if not len(frames):
            return
        yield frames, sound.samplerate


def _open_at(
    file: IO[bytes], start: int, raw: RawFormat | None = None
) -> soundfile.SoundFile | None:
    """The decoder shares the descriptor's position, which shows how far it got."""
    os.lseek(file.fileno(), start, os.SEEK_SET)
    stated = (
        (raw.rate_hz, raw.channels, RAW_ENCODINGS[raw.encoding], "LITTLE", "RAW") if raw else ()
    )
    return _open(os.dup(file.fileno()), *stated)


def _open(source: int | bytes, *stated: int | str) -> soundfile.SoundFile | None:
    with suppress(soundfile.LibsndfileError, TypeError):  # TypeError: .raw with no format stated
        return _ForwardOnly(source, "r", *stated)
    return None
