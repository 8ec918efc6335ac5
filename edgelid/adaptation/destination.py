"""Decides whether an adapted model may be written to a folder."""

from pathlib import Path

from edgelid.errors import EdgelidError
from edgelid.model.bundle import open_bundle
from edgelid.model.shipped import INDEX_NAME


def check_destination(out: Path, source: Path, classifier: str) -> None:
    """Only an earlier adaptation, which ends in the plugin `classifier`, may be replaced."""
    if out.resolve().is_relative_to(source.resolve()):
        raise EdgelidError(f"{out} is, or is in, the model being adapted. Give another --out.")
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    if not (out / INDEX_NAME).is_file() or open_bundle(out).spec.stages[-1].plugin != classifier:
        raise EdgelidError(f"{out} exists and is not an adapted model. Give a new folder as --out.")
