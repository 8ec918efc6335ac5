"""A labelled stretch of a recording."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from edgelid.audio.files import read_blocks
from edgelid.audio.samples import Audio

_SINK_CLIP_NAME = re.compile(r"\d{9}_\d{8}T\d{6}Z_")


@dataclass(frozen=True)
class Clip:
    path: Path
    language: str
    speaker: str = ""
    """Empty if unknown."""
    text: str = ""
    start_s: float = 0.0
    end_s: float | None = None
    """None for the end of the file."""
    labelled_by: str = ""
    """`person` or `model`. Empty if unknown."""

    @property
    def is_sorted_by_sink(self) -> bool:
        """Whether the `clips` sink chose its folder, unless a person has since moved it."""
        return not self.labelled_by and bool(_SINK_CLIP_NAME.match(self.path.name))

    def blocks(self) -> Iterator[Audio]:
        return read_blocks(self.path, start_s=self.start_s, end_s=self.end_s)


def listed_file(folder: Path, typed: str) -> Path:
    """The file that a table in `folder` means."""
    name = typed.replace("\\", "/")
    if name.isascii():
        return folder / name
    # macOS stores an accent apart from its letter, and a keyboard types them as one.
    spellings = [name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)]
    return folder / next((s for s in spellings if exists(folder / s)), name)


def exists(path: Path) -> bool:
    try:
        return path.exists()
    except OSError:  # too long for a name
        return False
