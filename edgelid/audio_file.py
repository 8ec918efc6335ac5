"""Reads audio files, a block at a time so that length costs no memory."""

import os
import shlex
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
import soundfile

from edgelid.audio import Audio, Samples, check_rate, to_mono
from edgelid.errors import EdgelidError, suggest

STDIN = Path("-")
AUDIO_SUFFIXES = {
    ".aac", ".aif", ".aiff", ".au", ".caf", ".flac", ".m4a", ".mp3",
    ".oga", ".ogg", ".opus", ".rf64", ".sph", ".w64", ".wav", ".wma",
}  # fmt: skip
RAW_ENCODINGS = {
    "alaw": "ALAW",
    "mulaw": "ULAW",
    "u8": "PCM_U8",
    "s16le": "PCM_16",
    "s24le": "PCM_24",
    "s32le": "PCM_32",
    "f32le": "FLOAT",
}
_BLOCK_S = 1


@dataclass(frozen=True)
class RawFormat:
    """What a headerless file cannot say about itself."""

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
        return raw


class _ForwardOnly(soundfile.SoundFile):
    def seekable(self) -> bool:
        # soundfile would seek after each read, which fails when a header overstates the length.
        return False


def read_blocks(
    path: Path, channel: int | None = None, raw: RawFormat | None = None
) -> Iterator[Audio]:
    """Yield all the audio that is there, mixed to mono or from one `channel`, counted from 1."""
    with _open(path, raw) as file:
        if channel is not None and not 1 <= channel <= file.channels:
            raise EdgelidError(f"{path} has no channel {channel}. Choose 1 to {file.channels}.")
        is_empty = True
        try:
            check_rate(file.samplerate)
            for frames in _frames(file):
                is_empty = False
                samples = to_mono(frames if channel is None else frames[:, channel - 1])
                yield Audio(samples, file.samplerate)
        except EdgelidError as error:
            raise EdgelidError(f"{path}: {error}") from None
    if is_empty:
        raise EdgelidError(f"{path} holds no audio. Record or copy it again.")


def read_audio(path: Path) -> Audio:
    blocks = list(read_blocks(path))
    return Audio(np.concatenate([block.samples for block in blocks]), blocks[0].rate_hz)


def find_audio_files(folder: Path) -> list[Path]:
    """The audio files anywhere below `folder`, in name order, without hidden ones."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in AUDIO_SUFFIXES
        and not path.name.startswith(".")
        and path.is_file()
    )


def _frames(file: soundfile.SoundFile) -> Iterator[Samples]:
    while True:
        block = np.full((_BLOCK_S * file.samplerate, file.channels), np.nan, np.float32)
        try:
            frames = file.read(len(block), out=block)
        except soundfile.LibsndfileError:
            # The file was cut short. What the decoder filled in before it stopped is good.
            if len(frames := block[~np.isnan(block[:, 0])]):
                yield frames
            return
        if not len(frames):
            return
        yield frames


def _open(path: Path, raw: RawFormat | None) -> soundfile.SoundFile:
    try:
        with _seekable(path) as file:
            if not file.read(1):
                raise EdgelidError(f"{path} is empty. Record or copy it again.")
            # By name if it has one, since some MP3s are recognised only by their suffix.
            source = os.fsencode(file.name)
            if raw is None:
                return _ForwardOnly(source)
            subtype = RAW_ENCODINGS[raw.encoding]
            return _ForwardOnly(source, "r", raw.rate_hz, raw.channels, subtype, "LITTLE", "RAW")
    except OSError as error:
        raise EdgelidError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except (soundfile.LibsndfileError, TypeError):  # TypeError: a .raw file with no format given
        convert = shlex.join(["ffmpeg", "-i", str(path), "converted.wav"])
        raise EdgelidError(
            f"{path} is not audio that libsndfile can read. Convert it with `{convert}`, "
            "or give --raw if it has no header."
        ) from None


@contextmanager
def _seekable(path: Path) -> Iterator[IO[bytes]]:
    """The file, or a temporary copy of a pipe, from which libsndfile reads only some formats."""
    with nullcontext(sys.stdin.buffer) if path == STDIN else path.open("rb") as file:
        if path != STDIN and file.seekable():
            yield file
            return
        with tempfile.NamedTemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            copy.seek(0)
            yield copy
