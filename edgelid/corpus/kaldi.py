"""Kaldi's data folders: `wav.scp`, and perhaps `segments`, `text`, `utt2spk` and `utt2lang`."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from edgelid.corpus.clip import Clip, exists, listed_file
from edgelid.corpus.labels import Labels
from edgelid.corpus.spans import read_span
from edgelid.errors import EdgelidError
from edgelid.text.files import read_text

RECORDINGS = "wav.scp"
# With these words and numbers, each program only decodes or resamples its one file.
_PLAIN_DECODING = {
    "cat": "",
    "ffmpeg": "-i -f wav -ar -ac -ab -acodec pcm_s16le -nostdin -v -loglevel quiet error - pipe:1",
    "flac": "-c -d -s -cd -dc -cds -dcs --silent --stdout --decode",
    "sox": "-t wav .wav -r -b -c -e signed signed-integer rate -",
    "sph2pipe": "-f wav rif -p",
}


def tables_in(folder: Path) -> list[Path]:
    return [folder / RECORDINGS] if (folder / RECORDINGS).is_file() else []


def read(folder: Path, labels: Labels) -> Iterator[Clip]:
    files = {
        name: _file(entry, folder, f"{folder / RECORDINGS}, {name}")
        for name, entry in _entries(folder / RECORDINGS).items()
    }
    segments, texts, speakers, languages = (
        _entries(folder / name) if (folder / name).is_file() else {}
        for name in ("segments", "text", "utt2spk", "utt2lang")
    )
    common_language = "" if languages else _language_by_name(folder, labels)
    for name in segments or files:
        file, start_s, end_s = _segment(name, segments, files, folder)
        if not (language := common_language or languages.get(name)):
            raise EdgelidError(f"{folder / 'utt2lang'} lacks {name}. Add its language.")
        code = labels.code(language, where=f"{folder / 'utt2lang'}, {name}")
        yield Clip(file, code, speakers.get(name, ""), texts.get(name, ""), start_s, end_s)


def _entries(path: Path) -> dict[str, str]:
    lines = (line.strip().split(maxsplit=1) for line in read_text(path).split("\n"))
    return {fields[0]: "".join(fields[1:]) for fields in lines if fields and fields[0][0] != "#"}


def _language_by_name(folder: Path, labels: Labels) -> str:
    for name in (folder.resolve().name, folder.resolve().parent.name):
        if labels.is_label(name):
            return name
    raise EdgelidError(
        f"{folder} does not say its language. Add a file utt2lang, or name the folder like es."
    )


def _segment(
    name: str, segments: dict[str, str], files: dict[str, Path], folder: Path
) -> tuple[Path, float, float | None]:
    if not segments:
        return files[name], 0.0, None
    where = f"{folder / 'segments'}, {name}"
    match segments[name].split():
        case [recording, start, end] if recording in files:
            return files[recording], *read_span(start, "" if end == "-1" else end, where)
    raise EdgelidError(f"{where} is no segment. Give a recording in {RECORDINGS}, start and end.")


def _file(entry: str, folder: Path, where: str) -> Path:
    name = _decoded_by(entry.removesuffix("|"), where) if entry.endswith("|") else entry
    # Kaldi is run from the recipe's folder, some way above the data's.
    places = (listed_file(base, name) for base in (folder, *folder.absolute().parents, Path()))
    return next(filter(exists, places), listed_file(folder, name))


def _decoded_by(command: str, where: str) -> str:
    """The file that a command would decode. It is never run."""
    with suppress(ValueError, KeyError):
        program, *words = shlex.split(command)
        plain = _PLAIN_DECODING[Path(program).name].split()
        [name] = (word for word in words if word not in plain and not word.isdecimal())
        return name
    raise EdgelidError(
        f"{where} is a command that does more than decode a file, and commands are never run. "
        "Save its output, and list that file."
    )
