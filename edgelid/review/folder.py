"""The folder that holds a review page and its audio."""

import json
from importlib import resources
from pathlib import Path
from typing import Any

from edgelid.errors import EdgelidError

_MARKER = ".edgelid-review"
_AUDIO = "audio"


class ReviewFolder:
    """Nothing in it is ever deleted: an exported manifest may lie there, or name its audio."""

    def __init__(self, path: Path) -> None:
        is_free = not path.exists() or (path.is_dir() and not any(path.iterdir()))
        if not is_free and not (path / _MARKER).exists():
            raise EdgelidError(f"{path} is in use, and is not a review. Give --out a new folder.")
        self._path = path
        self.audio = path / _AUDIO

    def write_audio(self, name: str, wav: bytes) -> None:
        if not self.audio.is_dir():
            self._path.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self._path / _MARKER).touch()
            self.audio.mkdir(mode=0o700, exist_ok=True)
        (self.audio / f"{name}.wav").write_bytes(wav)

    def write_page(self, data: dict[str, Any]) -> Path:
        # A script, since a page opened from a folder may not fetch.
        partial = self._path / ".partial"
        partial.write_text(f"const REVIEW = {json.dumps(data, separators=(',', ':'))};\n", "ascii")
        partial.replace(self._path / "transmissions.js")
        for file in resources.files(__package__).joinpath("page").iterdir():
            (self._path / file.name).write_bytes(file.read_bytes())
        return self._path / "index.html"


def is_review_audio(path: Path) -> bool:
    return path.parent.name == _AUDIO and (path.parent.parent / _MARKER).exists()
