"""Decides whether an adapted model may be written to a folder."""

from pathlib import Path

from edgelid.errors import EdgelidError
from edgelid.model.bundle import read_index
from edgelid.model.bundle_writer import leftovers
from edgelid.model.shipped import INDEX_NAME

_BUILT_IN_CLASSIFIERS = ("site", "site-v1")


def check_destination(out: Path, source: Path, classifier: str) -> None:
    """Only an earlier adaptation, finished or not, may be replaced."""
    if out.resolve().is_relative_to(source.resolve()):
        raise EdgelidError(f"{out} is, or is in, the model being adapted. Give another --out.")
    if not out.exists() or (out.is_dir() and set(out.iterdir()) <= set(leftovers(out))):
        return
    last_plugin = read_index(out).stages[-1].plugin if (out / INDEX_NAME).is_file() else None
    if last_plugin not in (classifier, *_BUILT_IN_CLASSIFIERS):
        raise EdgelidError(f"{out} exists and is not an adapted model. Give a new folder as --out.")
