"""A model on disk: `model.toml` beside one folder of plain files for each trained stage."""

import hashlib
import os
import shutil
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import msgspec

from edgelid.errors import EdgelidError
from edgelid.model_spec import ModelSpec
from edgelid.settings import parse_settings
from edgelid.shipped import INDEX_NAME, shipped_models

FORMAT_VERSION = 1


class _Index(ModelSpec, kw_only=True):
    format: int
    folders: dict[str, str]
    """Each trained stage's folder."""
    sha256: dict[str, str]


@dataclass(frozen=True)
class Bundle:
    path: Path
    spec: ModelSpec
    stage_folders: Mapping[str, Path]


def open_bundle(model: str | Path) -> Bundle:
    """Open a shipped model by name, or a folder, and check every file in it."""
    path = (isinstance(model, str) and shipped_models().get(model)) or Path(model)
    if not (path / INDEX_NAME).is_file():
        raise EdgelidError(
            f"No model at {model}. Name a folder that holds {INDEX_NAME}, "
            f"or one of: {', '.join(shipped_models())}."
        )
    index = _read_index(path)
    folders = {stage: path / folder for stage, folder in index.folders.items()}
    for name in (*index.folders.values(), *index.sha256):
        if not (path / name).resolve().is_relative_to(path.resolve()):
            raise damaged(path, f"{name} lies outside it")
    for file in (file for folder in folders.values() for file in folder.glob("[!.]*")):
        if (name := file.relative_to(path).as_posix()) not in index.sha256:
            raise damaged(path, f"{name} has no checksum")
    for name, digest in index.sha256.items():
        if not (path / name).is_file():
            raise damaged(path, f"{name} is missing")
        if _sha256(path / name) != digest:
            raise damaged(path, f"{name} does not match its checksum")
    return Bundle(path, index, folders)


def write_bundle(path: Path, spec: ModelSpec, stage_folders: Mapping[str, Path]) -> None:
    """Write a bundle, or replace one so that an interruption leaves the old one whole.

    Folders are named after their content, so new ones land beside the old, and replacing the
    index switches over in one step.
    """
    import tomli_w

    try:
        old_folders = set(open_bundle(path).stage_folders.values())
    except EdgelidError:
        old_folders = set()
    folders, sha256 = {}, {}
    for stage, source in stage_folders.items():
        if inner := [path for path in source.iterdir() if path.is_dir()]:
            raise EdgelidError(
                f"Stage {stage!r} made the folder {inner[0]}. It may write only files."
            )
        digests = {file.name: _sha256(file) for file in sorted(source.iterdir())}
        if digests:
            folders[stage] = f"{stage}-{hashlib.sha256(repr(digests).encode()).hexdigest()[:8]}"
        for name, digest in digests.items():
            sha256[f"{folders[stage]}/{name}"] = digest
            _replace(path / folders[stage] / name, (source / name).read_bytes())
    index = {"format": FORMAT_VERSION, **spec.model_fields(), "folders": folders, "sha256": sha256}
    _replace(path / INDEX_NAME, tomli_w.dumps(msgspec.to_builtins(index)).encode())
    for folder in old_folders - {path, *(path / name for name in folders.values())}:
        shutil.rmtree(folder)


def damaged(path: Path, cause: str) -> EdgelidError:
    return EdgelidError(f"The model in {path} is damaged: {cause}. Copy or install it again.")


def _read_index(path: Path) -> _Index:
    try:
        table = tomllib.loads((path / INDEX_NAME).read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise damaged(path, f"{INDEX_NAME} cannot be read ({error})") from None
    if isinstance(version := table.get("format"), int) and version > FORMAT_VERSION:
        raise EdgelidError(f"The model in {path} has the newer format {version}. Upgrade edgelid.")
    return parse_settings(table, _Index, f"The model in {path} is damaged: {INDEX_NAME}")


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.part")
    with unfinished.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(path)
