"""Packages that only some sinks need."""

from importlib.util import find_spec

from edgelid import api


def require_extra(extra: str, module: str) -> None:
    if find_spec(module) is None:
        raise api.EdgelidError(
            f"The {extra} sink needs a package. In the checkout, run: pip install '.[{extra}]'"
        )
