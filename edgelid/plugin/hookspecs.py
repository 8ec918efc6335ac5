"""The hooks that a plugin package implements. Each only registers classes by name."""

from collections.abc import Mapping

import pluggy

from edgelid.plugin.base import Plugin

API_VERSION = 1
"""A package states the version it was written for as `EDGELID_API_VERSION`."""

Factories = Mapping[str, type[Plugin]]

hookspec = pluggy.HookspecMarker("edgelid")
hookimpl = pluggy.HookimplMarker("edgelid")


@hookspec
def edgelid_sources() -> Factories:
    """`Source` classes: where audio comes from."""
    raise NotImplementedError


@hookspec
def edgelid_segmenters() -> Factories:
    """`Segmenter` classes: where transmissions start and end."""
    raise NotImplementedError


@hookspec
def edgelid_frontends() -> Factories:
    """`Frontend` classes: audio to features."""
    raise NotImplementedError


@hookspec
def edgelid_recognizers() -> Factories:
    """`Recognizer` classes: features to emissions or hypotheses."""
    raise NotImplementedError


@hookspec
def edgelid_scorers() -> Factories:
    """`Scorer` classes: hypotheses to named scores."""
    raise NotImplementedError


@hookspec
def edgelid_classifiers() -> Factories:
    """`Classifier` classes: scores to probabilities."""
    raise NotImplementedError


@hookspec
def edgelid_sinks() -> Factories:
    """`Sink` classes: where decisions go."""
    raise NotImplementedError
