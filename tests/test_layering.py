"""Each part imports only what lies before it."""

import ast
import graphlib
import subprocess
import sys
from pathlib import Path

import pytest

from edgelid.model.shipped import shipped_models

ROOT = Path(__file__).parent.parent
PACKAGES = {
    "edgelid": ROOT / "edgelid",
    "edgelid_plugins": ROOT / "plugins/edgelid_plugins",
    "edgelid_example": ROOT / "plugins/example/edgelid_example",
    "edgelid_bridge": ROOT / "firmware_bridge/edgelid_bridge",
}
ROOMS = [
    "errors", "decision", "languages", "parallel", "text", "audio", "decoding", "plugin", "host",
    "model", "engine", "live", "corpus", "training", "evaluation", "adaptation", "review", "api",
    "testing", "cli", "__main__",
]  # fmt: skip
OFFLINE_ROOMS = {"corpus", "training", "evaluation", "adaptation", "review", "network", "testing"}
FILES = {
    ".".join(path.relative_to(folder.parent).with_suffix("").parts).removesuffix(".__init__"): path
    for folder in PACKAGES.values()
    for path in folder.rglob("*.py")
}


def imports_of(module):
    """Late imports and those for type checking count too."""
    for node in ast.walk(ast.parse(FILES[module].read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in FILES else node.module for name in names)


IMPORTS = {
    module: {name for name in imports_of(module) if name.startswith(("edgelid", "tools"))}
    for module in FILES
}


@pytest.mark.parametrize(
    ("package", "allowed"),
    [
        ("edgelid", ("edgelid", "edgelid_bridge", "edgelid_models")),
        ("edgelid_plugins", ("edgelid.api", "edgelid_plugins", "edgelid_bridge")),
        ("edgelid_example", ("edgelid.api", "edgelid_example")),
        ("edgelid_bridge", ("edgelid_bridge",)),
    ],
)
def test_packages_keep_to_their_side(package, allowed):
    own = [(m, name) for m in FILES if m.split(".")[0] == package for name in IMPORTS[m]]
    prefixes = tuple(f"{each}." for each in allowed)
    assert own and [pair for pair in own if not f"{pair[1]}.".startswith(prefixes)] == []


def test_a_room_imports_only_earlier_rooms():
    place = {m: ROOMS.index(m.split(".")[1]) for m in FILES if m.startswith("edgelid.")}
    assert [(m, name) for m in place for name in IMPORTS[m] if place.get(name, 0) > place[m]] == []


def test_no_import_goes_round_in_a_circle():
    assert set(graphlib.TopologicalSorter(IMPORTS).static_order()) >= set(FILES)


@pytest.mark.parametrize("folder", ["edgelid", "plugins/edgelid_plugins/recognizers/neural"])
def test_few_modules_lie_loose(folder):
    assert len(list((ROOT / folder).glob("*.py"))) <= 10


@pytest.mark.parametrize("model", shipped_models())
@pytest.mark.parametrize(
    "command", [["identify", "{}"], ["listen", "--source", "file:{}"]], ids=str
)
def test_identifying_and_listening_load_no_training_code(model, command, speech_files):
    arguments = [*(word.format(speech_files["es"]) for word in command), "--model", model]
    program = "import atexit, sys; atexit.register(lambda: print(*sys.modules))\n"
    program += "import edgelid.__main__"
    result = subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True, check=True
    )
    *lines, modules = result.stdout.splitlines()
    assert " es " in lines[-1]
    own = [name for name in modules.split() if name.startswith("edgelid")]
    assert "edgelid.engine.engine" in own
    assert [
        name for name in own if OFFLINE_ROOMS & set(name.split(".")) and ".cli." not in name
    ] == []
    assert not {"torch", "onnx", "phonemizer"} & set(modules.split())
