"""FLEURS: in a folder such as `es_419/`, a headerless `dev.tsv` for the files in `audio/dev/`."""

import re
from collections.abc import Iterator
from pathlib import Path

from edgelid.corpus.clip import Clip
from edgelid.corpus.labels import language_of_corpus
from edgelid.errors import EdgelidError
from edgelid.text.table import Table

_SPLITS = ["train", "dev", "test"]
# Sentence, file, text as written, as normalised and as letters, samples, gender. No speaker.
_ROW = re.compile(r"\d+\t\d+\.wav\t")


def tables_in(folder: Path) -> list[Path]:
    """Of the splits whose audio is unpacked."""
    tables = (folder / f"{split}.tsv" for split in _SPLITS)
    return [t for t in tables if t.is_file() and _audio_folder(t) and is_its_table(Table(t))]


def is_its_table(table: Table) -> bool:
    return bool(_ROW.match(table.lines[0]))


def read(table: Table) -> Iterator[Clip]:
    if not (audio := _audio_folder(table.path)):
        split = table.path.stem
        raise EdgelidError(f"{table.path} has no audio/{split}/ beside it. Unpack {split}.tar.gz.")
    language = language_of_corpus(table.path.absolute().parent.name, table.path)
    table.separator, table.is_quoted = "\t", False
    for number, cells in table.rows():
        if len(cells) < 3:
            raise EdgelidError(f"{table.where(number)} lacks a file or its text. Remove the row.")
        yield Clip(audio / cells[1], language, text=cells[2])


def _audio_folder(table: Path) -> Path | None:
    places = (table.parent / "audio" / table.stem, table.parent / table.stem)
    return next(filter(Path.is_dir, places), None)
