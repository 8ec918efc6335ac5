"""Writes a bundle, or replaces one so that an interruption leaves the old one whole."""

import hashlib
import os
import shutil
import tomllib
from collections.abc import Iterable, Mapping
from pathlib import Path

import msgspec
import tomli_w

from edgelid.errors import EdgelidError
from edgelid.model.bundle import FORMAT_VERSION, Index, read_index, sha256_of
from edgelid.model.shipped import INDEX_NAME, shipped_folder, shipped_models
from edgelid.model.spec import ModelSpec

_UNFINISHED_INDEX = f".{INDEX_NAME}.part"


def write_bundle(path: Path, spec: ModelSpec, stage_folders: Mapping[str, Path]) -> None:
    """Folders are named after their content, so new ones land beside the old.

    The new index is written first under another name, as a record of what an interruption leaves.
    Renaming it then switches over in one step.
    """
    index = _index(spec, stage_folders, _folders_on_loan_to(path))
    path.mkdir(parents=True, exist_ok=True)
    _remove(leftovers(path))
    old_folders = _folders_listed_in(path / INDEX_NAME)
    try:
        _write(path / _UNFINISHED_INDEX, tomli_w.dumps(msgspec.to_builtins(index)).encode())
        for stage, folder in index.folders.items():
            if folder not in index.borrowed:
                _copy(stage_folders[stage], path / folder)
        (path / _UNFINISHED_INDEX).replace(path / INDEX_NAME)
    finally:
        _remove(leftovers(path))
    _remove(old_folders - _folders_listed_in(path / INDEX_NAME))


def leftovers(path: Path) -> list[Path]:
    """What an interrupted write left in the folder `path`, with its own record last."""
    if not (record := path / _UNFINISHED_INDEX).exists():
        return []
    return [*_folders_listed_in(record) - _folders_listed_in(path / INDEX_NAME), record]


def _index(
    spec: ModelSpec, stage_folders: Mapping[str, Path], on_loan: Mapping[str, tuple[str, str]]
) -> Index:
    index = Index(**spec.model_fields(), format=FORMAT_VERSION, folders={}, sha256={})
    for stage, source in stage_folders.items():
        if not (digests := _digests(stage, source)):
            continue
        content = hashlib.sha256(repr(digests).encode()).hexdigest()[:8]
        lender, folder = on_loan.get(content, (None, f"{stage}-{content}"))
        index.folders[stage] = folder
        index.sha256 |= {f"{folder}/{name}": digest for name, digest in digests.items()}
        if lender:
            index.borrowed[folder] = lender
    return index


def _folders_listed_in(index: Path) -> set[Path]:
    """Those that lie beside it. An index that is missing or cut short lists none."""
    try:
        names = tomllib.loads(index.read_text("utf-8-sig")).get("folders", {}).values()
    except (OSError, ValueError):
        return set()
    return {entry for entry in index.parent.iterdir() if entry.name in names}


def _folders_on_loan_to(path: Path) -> dict[str, tuple[str, str]]:
    """Each lender and its folder, by content.

    Shipped models are upgraded together, so they may share files. Any other must stand alone.
    """
    if path.resolve().parent != shipped_folder().resolve():
        return {}
    own_name = path.resolve().name
    others = {name: read_index(at) for name, at in shipped_models().items() if name != own_name}
    return {
        folder.rpartition("-")[2]: (lender, folder)
        for lender, index in others.items()
        for folder in index.folders.values()
        if folder not in index.borrowed
    }


def _digests(stage: str, folder: Path) -> dict[str, str]:
    if inner := [path for path in folder.iterdir() if path.is_dir()]:
        raise EdgelidError(f"Stage {stage!r} made the folder {inner[0]}. It may write only files.")
    return {file.name: sha256_of(file) for file in sorted(folder.iterdir())}


def _copy(source: Path, folder: Path) -> None:
    """The old bundle may share `folder`, so no file in it is ever half written."""
    folder.mkdir(exist_ok=True)
    for file in sorted(source.iterdir()):
        _write(unfinished := folder / f".{file.name}.part", file.read_bytes())
        unfinished.replace(folder / file.name)


def _write(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _remove(entries: Iterable[Path]) -> None:
    for entry in entries:
        if entry.is_dir() and not entry.is_symlink():
            shutil.rmtree(entry)
        else:
            entry.unlink()
