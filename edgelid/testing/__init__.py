"""Contract checks for plugin authors. Each raises `AssertionError` naming the broken promise."""

from edgelid.testing.endpoints import check_sink, check_source
from edgelid.testing.segmenters import check_segmenter
from edgelid.testing.stages import check_stage

__all__ = ["check_segmenter", "check_sink", "check_source", "check_stage"]
