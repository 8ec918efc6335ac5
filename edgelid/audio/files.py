"""Finds and reads audio files, a block at a time so that length costs no memory."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from edgelid.audio.libsndfile import UndecodableError, decode
from edgelid.audio.raw_format import RawFormat
from edgelid.audio.samples import Audio, to_mono
from edgelid.errors import EdgelidError

STDIN = Path("-")
AUDIO_SUFFIXES = {
    ".aac", ".aif", ".aifc", ".aiff", ".amr", ".au", ".bwf", ".caf", ".flac", ".gsm", ".m4a",
    ".mp2", ".mp3", ".oga", ".ogg", ".opus", ".rf64", ".sph", ".spx", ".w64", ".wav", ".webm",
    ".wma",
}  # fmt: skip
HEADERLESS_SUFFIXES = {".al", ".alaw", ".g711", ".mulaw", ".pcm", ".raw", ".sln", ".ul", ".ulaw"}


def read_blocks(
    path: str | Path,
    channel: int | None = None,
    raw: RawFormat | None = None,
    start_s: float = 0.0,
    end_s: float | None = None,
) -> Iterator[Audio]:
    """Yield all the audio that is there, mixed to mono or from one `channel`, counted from 1."""
    position = 0
    for block in _all_blocks(path, channel, raw):
        first = max(round(start_s * block.rate_hz) - position, 0)
        last = None if end_s is None else round(end_s * block.rate_hz) - position
        if last is not None and last <= 0:
            return
        if len(samples := block.samples[first:last]):
            yield Audio(samples, block.rate_hz)
        position += len(block.samples)


def _all_blocks(path: str | Path, channel: int | None, raw: RawFormat | None) -> Iterator[Audio]:
    path, first_rate_hz = Path(path), None
    try:
        with _seekable(path) as file:
            is_empty = not file.read(1)
            for frames, rate_hz in () if is_empty else decode(file, raw):
                if channel is not None and not 1 <= channel <= frames.shape[1]:
                    raise EdgelidError(
                        f"There is no channel {channel}. Choose 1 to {frames.shape[1]}."
                    )
                samples = to_mono(frames if channel is None else frames[:, channel - 1])
                first_rate_hz = first_rate_hz or rate_hz  # joined MP3s need not agree
                yield Audio(samples, rate_hz).resampled(first_rate_hz)
    except EdgelidError as error:
        raise EdgelidError(f"{path}: {error}") from None
    except OSError as error:
        raise EdgelidError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UndecodableError as cause:
        raise EdgelidError(
            f"{path} {cause}. Convert it with `{_conversion(path)}`, "
            "or give --raw if it has no header."
        ) from None
    if not first_rate_hz:
        state = "is empty" if is_empty else "holds no audio"
        raise EdgelidError(f"{path} {state}. Record or copy it again.")


def read_audio(path: str | Path, start_s: float = 0.0, end_s: float | None = None) -> Audio:
    blocks = list(read_blocks(path, start_s=start_s, end_s=end_s))
    return Audio(np.concatenate([block.samples for block in blocks]), blocks[0].rate_hz)


def find_audio_files(folder: Path, suffixes: Collection[str] = AUDIO_SUFFIXES) -> list[Path]:
    """The audio files anywhere below `folder`, in name order, without hidden files or folders.

    Whatever cannot be listed stands for itself, so that reading it gives audio or the reason.
    """
    found: list[Path] = []
    failures: list[OSError] = []
    for parent, folders, names in os.walk(folder, onerror=failures.append):
        folders[:] = [name for name in folders if not is_hidden(name)]
        paths = (Path(parent, name) for name in names if not is_hidden(name))
        found += [path for path in paths if path.suffix.lower() in suffixes]
    return sorted(found + [Path(failure.filename) for failure in failures])


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "lost+found"


def _conversion(path: Path) -> str:
    # ffmpeg would take the `12` of `12:30.m4a` for a protocol.
    source = f"./{path}" if ":" in path.parts[0] else str(path)
    return shlex.join(["ffmpeg", "-i", source, "converted.wav"])


@contextmanager
def _seekable(path: Path) -> Iterator[IO[bytes]]:
    """The file, or a temporary copy of a pipe, from which libsndfile reads only some formats."""
    with open(0, "rb", closefd=False) if path == STDIN else path.open("rb") as file:
        if path != STDIN and file.seekable():
            yield file
            return
        with tempfile.NamedTemporaryFile() as copy:
            shutil.copyfileobj(file, copy)
            copy.seek(0)
            yield copy
