"""Lists of labelled clips: a manifest, a folder with a folder per language, or a known corpus."""

import unicodedata
from collections.abc import Collection, Iterator
from pathlib import Path

from edgelid.audio.files import find_audio_files, is_hidden
from edgelid.corpus import common_voice, fleurs, kaldi
from edgelid.corpus.clip import Clip, exists, listed_file
from edgelid.corpus.labels import Labels
from edgelid.corpus.spans import read_span
from edgelid.decision import Status
from edgelid.errors import EdgelidError
from edgelid.text.table import Record, Table

__all__ = ["Clip", "read_clips"]

_REQUIRED_COLUMNS = ["path", "language"]
_COLUMN_ALIASES = {
    "file": "path",
    "filename": "path",
    "file_name": "path",
    "lang": "language",
    "labeled_by": "labelled_by",
}
_LABELLERS = {"person": "person", "human": "person", "model": "model"}


def read_clips(path: Path, languages: Collection[str] = ()) -> list[Clip]:
    """`languages`, such as a model's, are good labels even if they are rare."""
    labels = Labels(languages)
    if path.is_dir():
        clips = _read_corpus_folder(path, labels) or list(_read_language_folders(path, labels))
    else:
        clips = list(_read_table(path, labels))
    if not clips:
        raise EdgelidError(
            f"{path} lists no clips. Give a manifest with rows, or a folder holding es/, en/ etc."
        )
    return clips


def _read_corpus_folder(folder: Path, labels: Labels) -> list[Clip]:
    """Empty if it is no published corpus's."""
    tables = kaldi.tables_in(folder) or common_voice.tables_in(folder) or fleurs.tables_in(folder)
    return [clip for table in tables for clip in _read_table(table, labels)]


def _read_language_folders(path: Path, labels: Labels) -> Iterator[Clip]:
    for folder in sorted(path.iterdir()):
        is_unlabelled = folder.name.lower() == Status.UNCERTAIN  # as the `clips` sink leaves them
        if not folder.is_dir() or is_hidden(folder.name) or is_unlabelled:
            continue
        if listed := _read_corpus_folder(folder, labels):
            yield from listed
        elif files := find_audio_files(folder):
            language = labels.code(folder.name, where=folder)
            yield from (Clip(file, language) for file in files)


def _read_table(path: Path, labels: Labels) -> Iterator[Clip]:
    if path.name == kaldi.RECORDINGS:
        return kaldi.read(path.parent, labels)
    table = Table(path)
    if common_voice.is_its_table(table):
        return common_voice.read(table)
    if fleurs.is_its_table(table):
        return fleurs.read(table)
    if table.find_header(_REQUIRED_COLUMNS, _COLUMN_ALIASES):
        return _read_manifest(table, labels)
    raise EdgelidError(f"{path} has no header row. Add one that names `path` and `language`.")


def _read_manifest(table: Table, labels: Labels) -> Iterator[Clip]:
    def is_clip(row: Record) -> bool:
        return bool(row.get("path")) and labels.is_label(row.get("language", ""))

    for number, row in table.records(is_clip):
        if any(row.values()) and not _is_remark(row, table.path.parent):
            yield _clip(row, table, table.where(number), labels)


def _is_remark(row: Record, folder: Path) -> bool:
    """A file's name may start with `#` too, and so may a row's number."""
    first_cell, name = next(iter(row.values())), row.get("path", "")
    if not first_cell.startswith("#"):
        return False
    names_a_file = name and row.get("language") and exists(listed_file(folder, name))
    return not names_a_file or (first_cell != name and first_cell.startswith("# "))


def _clip(row: Record, table: Table, where: str, labels: Labels) -> Clip:
    if not all(map(row.get, _REQUIRED_COLUMNS)):
        raise EdgelidError(f"{where} lacks a path or a language. Fill it in or remove the row.")
    speaker, start, end, labeller = (
        unicodedata.normalize("NFKC", row.get(column, ""))
        for column in ("speaker", "start_s", "end_s", "labelled_by")
    )
    # A spreadsheet parts cells with semicolons where the comma is its decimal mark.
    span = read_span(start, end, where, has_decimal_commas=table.separator == ";")
    return Clip(
        listed_file(table.path.parent, row["path"]),
        labels.code(row["language"], where),
        speaker,
        row.get("text", "").replace("\xa0", " "),
        *span,
        _LABELLERS.get(labeller.lower().rstrip("."), ""),
    )
