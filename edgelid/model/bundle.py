"""A model on disk: `model.toml` beside one folder of plain files for each trained stage."""

import hashlib
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from msgspec import field
from msgspec.structs import replace

from edgelid.errors import EdgelidError
from edgelid.model.migration import from_format_1
from edgelid.model.shipped import INDEX_NAME, shipped_models
from edgelid.model.spec import ModelSpec
from edgelid.plugin.settings import parse_settings

FORMAT_VERSION = 2


class Index(ModelSpec, kw_only=True):
    format: int
    folders: dict[str, str]
    """Each trained stage's folder."""
    borrowed: dict[str, str] = field(default_factory=dict)
    """For each folder that is in a shipped model instead, that model's name."""
    sha256: dict[str, str]


@dataclass(frozen=True)
class Bundle:
    path: Path
    spec: ModelSpec
    stage_folders: Mapping[str, Path]

    def folder_of(self, stage: str) -> Path:
        """A stage that stored nothing gets a path below a file, where nothing can be."""
        return self.stage_folders.get(stage, self.path / INDEX_NAME / stage)


def open_bundle(model: str | Path) -> Bundle:
    """Open a shipped model by name, or a folder, and check every file in it."""
    path = (isinstance(model, str) and shipped_models().get(model)) or Path(model)
    if not (path / INDEX_NAME).is_file():
        raise EdgelidError(
            f"No model at {model}. Name a folder that holds {INDEX_NAME}, "
            f"or one of: {', '.join(shipped_models())}."
        )
    index = read_index(path)
    folders = {stage: _locate(path, index, name) for stage, name in index.folders.items()}
    for stage, folder in folders.items():
        for name in (f"{index.folders[stage]}/{file.name}" for file in folder.glob("*")):
            # File managers leave hidden files behind.
            if not _locate(path, index, name).name.startswith(".") and name not in index.sha256:
                raise damaged(path, f"{name} has no checksum")
    for name, digest in index.sha256.items():
        if not (file := _locate(path, index, name)).is_file():
            raise damaged(path, f"{name} is missing")
        if sha256_of(file) != digest:
            raise damaged(path, f"{name} does not match its checksum")
    return Bundle(path, ModelSpec(**index.model_fields()), folders)


def read_index(path: Path) -> Index:
    try:
        table = tomllib.loads((path / INDEX_NAME).read_text("utf-8-sig"))
    except (OSError, ValueError) as error:
        raise damaged(path, f"{INDEX_NAME} cannot be read ({error})") from None
    if isinstance(version := table.get("format"), int) and version > FORMAT_VERSION:
        raise EdgelidError(f"The model in {path} has the newer format {version}. Upgrade edgelid.")
    index = parse_settings(table, Index, f"The model in {path} is damaged: {INDEX_NAME}")
    if index.format == 1:
        return replace(index, stages=tuple(map(from_format_1, index.stages)))
    return index


def damaged(path: Path, cause: str) -> EdgelidError:
    return EdgelidError(f"The model in {path} is damaged: {cause}. Copy or install it again.")


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _locate(path: Path, index: Index, name: str) -> Path:
    """A folder or file that the index names, which neither `..` nor a link may lead away from."""
    lender = index.borrowed.get(name.partition("/")[0])
    root = shipped_models().get(lender) if lender else path
    if root is None or not (root / name).resolve().is_relative_to(root.resolve()):
        raise damaged(path, f"{name} lies outside it")
    return root / name
