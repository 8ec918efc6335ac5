"""The models that come with the package."""

from pathlib import Path

import edgelid_models

DEFAULT_MODEL = "es-en"
INDEX_NAME = "model.toml"


def shipped_folder() -> Path:
    return Path(edgelid_models.__file__).parent


def shipped_models() -> dict[str, Path]:
    """Each one's folder, by name."""
    indexes = shipped_folder().glob(f"*/{INDEX_NAME}")
    return {index.parent.name: index.parent for index in sorted(indexes)}
