"""Finds and reads audio files, a block at a time so that length costs no memory."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from edgelid.audio.raw_format import RawFormat
from edgelid.audio.samples import Audio, to_mono
from edgelid.errors import EdgelidError

STDIN = Path("-")
AUDIO_SUFFIXES = {
    ".3g2", ".3ga", ".3gp", ".3gpp", ".aac", ".ac3", ".adts", ".aif", ".aifc", ".aiff", ".amr",
    ".ape", ".asf", ".au", ".avi", ".awb", ".bw64", ".bwf", ".caf", ".dss", ".eac3", ".flac",
    ".flv", ".g722", ".gsm", ".m2ts", ".m4a", ".m4b", ".m4r", ".m4v", ".mka", ".mkv", ".mov",
    ".mp2", ".mp3", ".mp4", ".mpeg", ".mpg", ".mpga", ".mts", ".nist", ".oga", ".ogg", ".ogv",
    ".opus", ".rf64", ".snd", ".sph", ".spx", ".ts", ".tta", ".voc", ".w64", ".wav", ".wave",
    ".weba", ".webm", ".wma", ".wmv", ".wv",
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
    # FFmpeg takes 15 MB, which a program that reads no file need not pay.
    from edgelid.audio.blocks import blocks_between
    from edgelid.audio.container import UndecodableError
    from edgelid.audio.timeline import timed_frames

    path, first_rate_hz = Path(path), None
    try:
        with _seekable(path) as file, closing(timed_frames(file, raw, start_s)) as frames:
            is_empty = not file.read(1)
            for array, rate_hz in () if is_empty else blocks_between(frames, start_s, end_s):
                if channel is not None and not 1 <= channel <= array.shape[1]:
                    raise EdgelidError(
                        f"There is no channel {channel}. Choose 1 to {array.shape[1]}."
                    )
                samples = to_mono(array if channel is None else array[:, channel - 1])
                first_rate_hz = first_rate_hz or rate_hz  # joined MP3s need not agree
                yield Audio(samples, rate_hz).resampled(first_rate_hz)
    except EdgelidError as error:
        raise EdgelidError(f"{path}: {error}") from None
    except OSError as error:
        raise EdgelidError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except UndecodableError as error:
        raise EdgelidError(f"{path} {error}") from None
    if first_rate_hz:
        return
    if is_empty or not start_s:
        state = "is empty" if is_empty else "holds no audio"
        raise EdgelidError(f"{path} {state}. Record or copy it again.")
    raise EdgelidError(f"{path} holds no audio from {start_s:g} s on. Correct the clip's times.")


def read_audio(path: str | Path, start_s: float = 0.0, end_s: float | None = None) -> Audio:
    blocks = list(read_blocks(path, start_s=start_s, end_s=end_s))
    return Audio(np.concatenate([block.samples for block in blocks]), blocks[0].rate_hz)


def find_audio_files(folder: Path, suffixes: Collection[str] = AUDIO_SUFFIXES) -> list[Path]:
    """The audio files anywhere below `folder`, in name order, without hidden files or folders.

    Whatever cannot be listed stands for itself, so that reading it gives audio or the reason.
    """
    found: list[Path] = []
    failures: list[OSError] = []
    searched: set[str] = set()
    tops = [folder]
    for top in tops:  # linked folders join the queue, so that a folder goes by its own name
        for parent, folders, names in os.walk(top, onerror=failures.append):
            if (real_name := os.path.realpath(parent)) in searched:
                folders.clear()
                continue
            searched.add(real_name)
            folders[:] = sorted(name for name in folders if not is_hidden(name))
            tops += [path for name in folders if _leads_elsewhere(path := Path(parent, name))]
            paths = (Path(parent, name) for name in names if not is_hidden(name))
            found += [p for p in paths if p.suffix.lower() in suffixes and not _is_special(p)]
    return sorted(found + [Path(failure.filename) for failure in failures])


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name == "lost+found"


def _leads_elsewhere(folder: Path) -> bool:
    """A link back up would bring in the folders beside the one searched."""
    return folder.is_symlink() and not folder.parent.resolve().is_relative_to(folder.resolve())


def _is_special(path: Path) -> bool:
    """A named pipe or a device may never give a byte, or never end."""
    return os.path.exists(path) and not path.is_file()  # noqa: PTH110 (this one never raises)


@contextmanager
def _seekable(path: Path) -> Iterator[IO[bytes]]:
    """The file, or a copy of a pipe, since some formats keep their index at the end."""
    with open(0, "rb", closefd=False) if path == STDIN else path.open("rb") as file:
        if path != STDIN and file.seekable():
            yield file
            return
        with tempfile.TemporaryFile() as copy:  # it has no name, so no signal can leave it behind
            shutil.copyfileobj(file, copy)
            copy.seek(0)
            yield copy
