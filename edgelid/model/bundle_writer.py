"""Writes a bundle, or replaces one so that an interruption leaves the old one whole."""

import hashlib
import os
import shutil
from collections.abc import Mapping
from pathlib import Path

import msgspec
import tomli_w

from edgelid.errors import EdgelidError
from edgelid.model.bundle import FORMAT_VERSION, Index, open_bundle, read_index, sha256_of
from edgelid.model.shipped import INDEX_NAME, shipped_folder, shipped_models
from edgelid.model.spec import ModelSpec


def write_bundle(path: Path, spec: ModelSpec, stage_folders: Mapping[str, Path]) -> None:
    """Folders are named after their content, so new ones land beside the old.

    Replacing the index then switches over in one step.
    """
    try:
        old_folders = set(open_bundle(path).stage_folders.values())
    except EdgelidError:
        old_folders = set()
    index = Index(**spec.model_fields(), format=FORMAT_VERSION, folders={}, sha256={})
    on_loan = _folders_on_loan_to(path)
    for stage, source in stage_folders.items():
        if not (digests := _digests(stage, source)):
            continue
        content = hashlib.sha256(repr(digests).encode()).hexdigest()[:8]
        lender, folder = on_loan.get(content, (None, f"{stage}-{content}"))
        index.folders[stage] = folder
        index.sha256 |= {f"{folder}/{name}": digest for name, digest in digests.items()}
        if lender:
            index.borrowed[folder] = lender
        else:
            for name in digests:
                _replace(path / folder / name, (source / name).read_bytes())
    _replace(path / INDEX_NAME, tomli_w.dumps(msgspec.to_builtins(index)).encode())
    in_use = {path / name for name in index.folders.values() if name not in index.borrowed}
    for stale in old_folders - in_use:
        if path in stale.parents:
            shutil.rmtree(stale)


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


def _replace(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    unfinished = path.with_name(f".{path.name}.part")
    with unfinished.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    unfinished.replace(path)
