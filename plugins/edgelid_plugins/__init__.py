"""The built-in plugins. They register through the `edgelid` entry point like any other package."""

from edgelid_plugins.classifiers import edgelid_classifiers
from edgelid_plugins.frontends import edgelid_frontends
from edgelid_plugins.recognizers import edgelid_recognizers
from edgelid_plugins.scorers import edgelid_scorers
from edgelid_plugins.segmenters import edgelid_segmenters
from edgelid_plugins.sinks import edgelid_sinks
from edgelid_plugins.sources import edgelid_sources

EDGELID_API_VERSION = 1

__all__ = [
    "edgelid_classifiers",
    "edgelid_frontends",
    "edgelid_recognizers",
    "edgelid_scorers",
    "edgelid_segmenters",
    "edgelid_sinks",
    "edgelid_sources",
]
