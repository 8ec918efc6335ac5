"""Lists of labelled clips: a manifest, or a folder with a folder per language."""

import csv
import functools
import re
from dataclasses import dataclass
from pathlib import Path

from edgelid.audio_file import find_audio_files
from edgelid.errors import EdgelidError
from edgelid.languages import language_code
from edgelid.text_file import read_text

_REQUIRED_COLUMNS = {"path", "language"}
_SEPARATORS = "\t;,|"


@dataclass(frozen=True)
class Clip:
    path: Path
    language: str
    speaker: str = ""
    """Empty if unknown."""
    text: str = ""


def read_clips(path: Path) -> list[Clip]:
    clips = _read_folder(path) if path.is_dir() else _read_manifest(path)
    if not clips:
        raise EdgelidError(
            f"{path} lists no clips. Give a manifest with rows, or a folder holding es/, en/ and so on."
        )
    return clips


def _read_folder(path: Path) -> list[Clip]:
    clips = []
    for folder in sorted(path.iterdir()):
        if folder.is_dir() and (files := find_audio_files(folder)):
            language = _language(folder.name, str(folder))
            clips += [Clip(file, language) for file in files]
    return clips


def _read_manifest(path: Path) -> list[Clip]:
    lines = re.split(r"\r\n?|\n", read_text(path))
    header = next((number for number, line in enumerate(lines) if _is_header(line)), None)
    if header is None:
        raise EdgelidError(f"{path} has no header row. Add one that names `path` and `language`.")
    separator = csv.Sniffer().sniff(lines[header], _SEPARATORS).delimiter
    columns = [name.lower() for name in _cells(lines[header], separator)]
    clips = []
    for number, line in enumerate(lines[header + 1 :], header + 2):
        row = dict(zip(columns, _cells(line, separator), strict=False))
        where = f"{path}, line {number}"
        if not any(row.values()) or line == lines[header]:
            continue
        if not all(row.get(column) for column in _REQUIRED_COLUMNS):
            raise EdgelidError(f"{where} lacks a path or a language. Fill it in or remove the row.")
        file = path.parent / row["path"].replace("\\", "/")
        language = _language(row["language"], where)
        clips.append(Clip(file, language, row.get("speaker", ""), row.get("text", "")))
    return clips


def _is_header(line: str) -> bool:
    return {c.strip('" ') for c in re.split(f"[{_SEPARATORS}]", line.lower())} >= _REQUIRED_COLUMNS


def _cells(line: str, separator: str) -> list[str]:
    # A line at a time, so that a stray quotation mark in a transcript cannot swallow later rows.
    cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    return [cell.strip() for cell in cells]


_cached_language_code = functools.cache(language_code)


def _language(typed: str, where: str) -> str:
    try:
        return _cached_language_code(typed)
    except EdgelidError as error:
        raise EdgelidError(f"{where}: {error}") from None
