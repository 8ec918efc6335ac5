"""Chooses the shipped model that suits a site's languages."""

from collections.abc import Collection

from edgelid.languages import known_as
from edgelid.model.bundle import read_index
from edgelid.model.shipped import DEFAULT_MODEL, shipped_models


def shipped_model_for(languages: Collection[str]) -> str:
    """The default model if it knows them all, or else the one that knows most of them."""
    known = {name: set(read_index(path).languages) for name, path in shipped_models().items()}
    counts = {name: sum(known_as(c, own) in own for c in languages) for name, own in known.items()}
    if counts[DEFAULT_MODEL] == len(languages):
        return DEFAULT_MODEL
    # A model that has heard many languages learns a further one best.
    return max(known, key=lambda name: (counts[name], len(known[name])))
