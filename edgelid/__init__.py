"""Spoken language identification for radio. Plugins are written against `edgelid.api`."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

from edgelid.decision import Decision, Status
from edgelid.errors import EdgelidError

if TYPE_CHECKING:
    from edgelid.engine.engine import Engine
    from edgelid.plugin.router import Routed, Router
    from edgelid.plugin.stream_events import Decided, Heard, Opened, Withdrawn

__all__ = [
    "Decided", "Decision", "EdgelidError", "Engine", "Heard", "Opened", "Routed", "Router",
    "Status", "Withdrawn",
]  # fmt: skip

# ONNX Runtime sends telemetry unless this is set before anything imports it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# These bring in numpy, which `edgelid --help` should not wait for.
_LATE_MODULES = {
    "Engine": "edgelid.engine.engine",
    **dict.fromkeys(["Decided", "Heard", "Opened", "Withdrawn"], "edgelid.plugin.stream_events"),
    **dict.fromkeys(["Routed", "Router"], "edgelid.plugin.router"),
}


def __getattr__(name: str) -> object:
    if name not in _LATE_MODULES:
        raise AttributeError(f"module 'edgelid' has no attribute {name!r}")
    return getattr(import_module(_LATE_MODULES[name]), name)
