"""A log of JSON lines that is bounded in size and survives a power cut."""

import os
from pathlib import Path

_MAX_LINE_BYTES = 1 << 16


class RotatingLog:
    """Appends to `path`. A full file becomes `path.1`, and so on up to `path.<backups>`."""

    def __init__(self, path: Path, max_bytes: int, backups: int) -> None:
        self._path = path
        self._max_bytes = max_bytes
        self._backups = backups
        self._open()

    def append(self, line: str) -> None:
        """When this returns, the line is on the disk."""
        data = line.encode() + b"\n"
        if 0 < self._size() > self._max_bytes - len(data):
            self._rotate()
        while data:
            data = data[self._file.write(data) :]

    def close(self) -> None:
        self._file.close()

    def _open(self) -> None:
        self._file = open(  # noqa: SIM115
            self._path,
            "ab",
            buffering=0,
            opener=lambda path, flags: os.open(path, flags | os.O_DSYNC, 0o666),
        )
        if size := self._size():
            self._mend_last_line(size)
        elif self._path.is_file():
            folder = os.open(self._path.parent, os.O_RDONLY)
            try:
                os.fsync(folder)  # or a power cut could lose the new file's name
            finally:
                os.close(folder)

    def _mend_last_line(self, size: int) -> None:
        with self._path.open("rb") as file:
            file.seek(max(size - _MAX_LINE_BYTES, 0))
            torn = file.read().rpartition(b"\n")[2]
        # Only a piece of this log's own line is cut off. After a power cut it may read as zeros.
        if b'{"type": "'.startswith(torn.rstrip(b"\0")[:10]):
            self._file.truncate(size - len(torn))
        else:
            self._file.write(b"\n")

    def _rotate(self) -> None:
        self._file.close()
        names = [self._path, *(Path(f"{self._path}.{n}") for n in range(1, self._backups + 1))]
        # Up to the first gap only, so that a rotation that was interrupted costs no extra file.
        last = next((n for n, name in enumerate(names) if not name.exists()), self._backups)
        for number in range(last, 0, -1):
            names[number - 1].replace(names[number])
        self._open()

    def _size(self) -> int:
        return os.fstat(self._file.fileno()).st_size
