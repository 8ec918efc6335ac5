"""A log of JSON lines that is bounded in size and survives a power cut and logrotate."""

import os
import stat
from contextlib import suppress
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
        self._follow_path()
        if 0 < self._status().st_size > self._max_bytes - len(data):
            self._rotate()
        self._write(data)
        if not self._status().st_nlink and self._follow_path():  # removed at that very moment
            self._write(data)

    def close(self) -> None:
        self._file.close()

    def _open(self) -> None:
        self._file = self._path.open("ab", buffering=0)
        self._is_on_disk = stat.S_ISREG(self._status().st_mode)
        if size := self._status().st_size:
            self._mend_last_line(size)
        elif self._is_on_disk:
            _sync_folder(self._path.parent)  # or a power cut could lose the new file's name

    def _follow_path(self) -> bool:
        """Open it again if the file has been removed, renamed or replaced, and say so."""
        with suppress(FileNotFoundError):
            if os.path.samestat(self._path.stat(), self._status()):
                return False
        self._file.close()
        self._open()
        return True

    def _write(self, data: bytes) -> None:
        while data:
            data = data[self._file.write(data) :]
        if self._is_on_disk:
            os.fsync(self._file.fileno())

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

    def _status(self) -> os.stat_result:
        return os.fstat(self._file.fileno())


def _sync_folder(folder: Path) -> None:
    with suppress(PermissionError):  # Windows opens no folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
