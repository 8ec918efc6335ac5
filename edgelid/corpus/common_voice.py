"""Common Voice: for each language, tables such as `validated.tsv` beside a folder `clips/`."""

import re
from collections.abc import Iterator
from pathlib import Path

from edgelid.corpus.clip import Clip, listed_file
from edgelid.corpus.labels import language_of_corpus
from edgelid.errors import EdgelidError
from edgelid.text.table import Table

_COLUMNS = ["client_id", "path", "sentence"]


def tables_in(folder: Path) -> list[Path]:
    table = folder / "validated.tsv"
    return [table] if table.is_file() else []


def is_its_table(table: Table) -> bool:
    """With a column for the language, someone has made a manifest of it."""
    heading = table.lines[0].lower()
    is_manifest = re.search(r"\blang(uage)?\b", heading)
    return "client_id" in heading and not is_manifest and table.find_header(_COLUMNS, {})


def read(table: Table) -> Iterator[Clip]:
    folder = table.path.parent
    audio = folder / "clips" if (folder / "clips").is_dir() else folder
    table.is_quoted = table.separator != "\t"
    for number, row in table.records(is_whole=lambda row: bool(row.get("path"))):
        if not (name := row.get("path")):
            raise EdgelidError(f"{table.where(number)} lacks a path. Remove the row.")
        # The first releases have no `locale`, and leave out the suffix.
        language = language_of_corpus(row.get("locale") or folder.absolute().name, table.path)
        file = listed_file(audio, name if "." in name else f"{name}.mp3")
        yield Clip(file, language, row.get("client_id", ""), row.get("sentence", ""))
