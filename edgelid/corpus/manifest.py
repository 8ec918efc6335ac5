"""Lists of labelled clips: a manifest, or a folder with a folder per language."""

import csv
import functools
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from edgelid.audio.files import find_audio_files, is_hidden, read_blocks
from edgelid.audio.samples import Audio
from edgelid.decision import Status
from edgelid.errors import EdgelidError
from edgelid.languages import language_code
from edgelid.text.files import read_text

_REQUIRED_COLUMNS = {"path", "language"}
_COLUMN_ALIASES = {"file": "path", "filename": "path", "lang": "language"}
_SEPARATORS = "\t;,|"
_MAX_LINES_IN_A_ROW = 50
# Each is the code of some language, but on a folder is far likelier to mean what it says.
_PLAIN_FOLDER_NAMES = {"all", "bad", "bak", "dev", "mix", "new", "old", "out", "raw", "tmp", "wav"}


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

    def blocks(self) -> Iterator[Audio]:
        return read_blocks(self.path, start_s=self.start_s, end_s=self.end_s)


def read_clips(path: Path) -> list[Clip]:
    clips = list(_read_folder(path) if path.is_dir() else _read_manifest(path))
    if not clips:
        raise EdgelidError(
            f"{path} lists no clips. Give a manifest with rows, or a folder holding es/, en/ etc."
        )
    return clips


def _read_folder(path: Path) -> Iterator[Clip]:
    for folder in sorted(path.iterdir()):
        if folder.name.lower() == Status.UNCERTAIN:  # the `clips` sink's, which have no label yet
            continue
        if folder.is_dir() and not is_hidden(folder.name) and (files := find_audio_files(folder)):
            if folder.name.lower() in _PLAIN_FOLDER_NAMES:
                raise EdgelidError(f"{folder} is not named after a language. Rename or move it.")
            language = _language(folder.name, str(folder))
            yield from (Clip(file, language) for file in files)


def _read_manifest(path: Path) -> Iterator[Clip]:
    lines = re.split(r"\r\n?|\n", read_text(path).replace("\0", ""))
    try:
        number, layout = _find_header(lines, path)
        header = layout.row(lines[number - 1])
        while number < len(lines):
            where = f"{path}, line {number + 1}"
            row, length = layout.next_row(lines[number : number + _MAX_LINES_IN_A_ROW])
            is_remark = lines[number].startswith(("#", "```")) and not _is_clip(row)
            number += length
            if any(row.values()) and row != header and not is_remark:
                yield _clip(row, path.parent, where)
    except csv.Error as error:
        raise EdgelidError(f"{path} is not a manifest: {error}. Save it as CSV or TSV.") from None


@dataclass(frozen=True)
class _Layout:
    separator: str
    columns: list[str]

    def row(self, text: str) -> dict[str, str]:
        return dict(zip(self.columns, _cells(text, self.separator), strict=False))

    def next_row(self, lines: list[str]) -> tuple[dict[str, str], int]:
        """The first row, and how many lines it takes: a quoted cell may hold line breaks."""
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=True, strict=True)
        try:
            next(reader)
            taken = lines[: reader.line_num]
        except csv.Error:
            taken = lines[:1]
        # Stray quotation marks in two transcripts must not swallow the rows between them.
        if taken[1:] and sum(_is_clip(self.row(line)) for line in taken) > 1:
            taken = lines[:1]
        return self.row(" ".join(taken)), len(taken)


def _find_header(lines: list[str], path: Path) -> tuple[int, _Layout]:
    """The number of the header's line, and what it says."""
    for number, line in enumerate(lines, 1):
        for separator in _SEPARATORS:
            names = _cells(line.lower(), separator)
            aliases = {alias: name for alias, name in _COLUMN_ALIASES.items() if name not in names}
            columns = [aliases.get(name, name) for name in names]
            if set(columns) >= _REQUIRED_COLUMNS:
                return number, _Layout(separator, columns)
    raise EdgelidError(f"{path} has no header row. Add one that names `path` and `language`.")


def _cells(text: str, separator: str) -> list[str]:
    cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


def _is_clip(row: dict[str, str]) -> bool:
    try:
        return bool(row.get("path") and _language(row.get("language", ""), where=""))
    except EdgelidError:
        return False


def _clip(row: dict[str, str], folder: Path, where: str) -> Clip:
    if not all(row.get(column) for column in _REQUIRED_COLUMNS):
        raise EdgelidError(f"{where} lacks a path or a language. Fill it in or remove the row.")
    speaker = unicodedata.normalize("NFKC", row.get("speaker", ""))
    language = _language(row["language"], where)
    return Clip(
        _file(folder, row["path"]),
        language,
        speaker,
        row.get("text", ""),
        float(row.get("start_s") or 0),
        float(row["end_s"]) if row.get("end_s") else None,
        row.get("labelled_by", "").lower(),
    )


def _file(folder: Path, typed: str) -> Path:
    name = typed.replace("\\", "/")
    if name.isascii():
        return folder / name
    # macOS stores an accent apart from its letter, and a keyboard types them as one.
    spellings = [name, unicodedata.normalize("NFC", name), unicodedata.normalize("NFD", name)]
    return folder / next((s for s in spellings if (folder / s).exists()), name)


_cached_language_code = functools.cache(language_code)


def _language(typed: str, where: str) -> str:
    try:
        return _cached_language_code(typed)
    except EdgelidError as error:
        raise EdgelidError(f"{where}: {error}") from None
