"""Spoken language identification for radio. Plugins are written against `edgelid.api`."""

import os
from typing import TYPE_CHECKING

from edgelid.decision import Decision, Status
from edgelid.errors import EdgelidError

if TYPE_CHECKING:
    from edgelid.engine import Engine

__all__ = ["Decision", "EdgelidError", "Engine", "Status"]

# ONNX Runtime sends telemetry unless this is set before anything imports it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"


def __getattr__(name: str) -> object:
    # Engine brings in numpy, which `edgelid --help` should not wait for.
    if name == "Engine":
        from edgelid.engine import Engine

        return Engine
    raise AttributeError(f"module 'edgelid' has no attribute {name!r}")
