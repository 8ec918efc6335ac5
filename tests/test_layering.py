"""Each package imports only what lies below it."""

import ast
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def imports_in(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((path, alias.name) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((path, f"{node.module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize(
    ("folder", "allowed"),
    [
        ("edgelid", ("edgelid", "edgelid_bridge", "edgelid_models")),
        ("plugins/edgelid_plugins", ("edgelid.api", "edgelid_plugins", "edgelid_bridge")),
        ("plugins/example/edgelid_example", ("edgelid.api", "edgelid_example")),
        ("firmware_bridge", ("edgelid_bridge",)),
    ],
)
def test_imports(folder, allowed):
    own = [
        (path, name) for path, name in imports_in(folder) if name.startswith(("edgelid", "tools"))
    ]
    assert own
    prefixes = tuple(f"{package}." for package in allowed)
    assert [(path, name) for path, name in own if not f"{name}.".startswith(prefixes)] == []
