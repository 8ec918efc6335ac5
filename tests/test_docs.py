"""The manual is complete, its links lead somewhere and its examples run."""

import re
import subprocess
import sys
from pathlib import Path

import onnx
import onnx.parser
import pytest
import soundfile

from edgelid import api, testing
from edgelid.cli import cli
from edgelid.host import PluginHost
from edgelid.plugin import hookspecs

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("models/*/*.md"))]
TWO_LOGITS = """
<ir_version: 7, opset_import: ["": 13]>
mine (float[1, N] samples) => (float[1, 2] logits) {
    low = ReduceMin <axes = [1]> (samples)
    high = ReduceMax <axes = [1]> (samples)
    logits = Concat <axis = 1> (low, high)
}
"""


def page(name):
    return (ROOT / "docs" / f"{name}.md").read_text("utf-8")


def section(text, heading):
    found = re.search(rf"^#+ {re.escape(heading)}\n(.*?)(?=^#|\Z)", text, re.M | re.S)
    assert found, f"no section {heading}"
    return found[1]


def python_in(path):
    return "\n".join(re.findall(r"^```python\n(.*?)^```", path.read_text("utf-8"), re.M | re.S))


def test_every_hook_and_public_name_is_in_the_reference():
    hooks = [name for name in vars(hookspecs) if name.startswith("edgelid_")]
    reference = page("plugin-reference")
    names = [*hooks, *api.__all__, *testing.__all__]
    assert [name for name in names if not re.search(rf"`{name}\b", reference)] == []


@pytest.mark.parametrize("plugin", PluginHost(()).registrations, ids=lambda plugin: plugin.name)
def test_every_built_in_setting_is_documented(plugin):
    index = page("built-in-plugins")
    [row] = re.findall(rf"^\|[^|]*\| `{plugin.name}` \|.*", index, re.M)
    text = index + "".join(map(page, re.findall(r"\]\((\w+)\.md\)", row)))
    assert [
        name
        for name in plugin.factory.Settings.__struct_fields__
        if not re.search(rf"`{name}\b", text)
    ] == []


@pytest.mark.parametrize("name", cli.commands)
def test_every_command_and_option_is_documented(name):
    text = section(page("cli"), name)
    options = [option for parameter in cli.commands[name].params for option in parameter.opts]
    assert [option for option in options if option.startswith("--") and option not in text] == []


@pytest.mark.parametrize("path", PAGES, ids=lambda path: str(path.relative_to(ROOT)))
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", path.read_text("utf-8")):
        linked = path.parent / target if target else path
        assert linked.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", linked.read_text("utf-8").lower(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]


@pytest.mark.parametrize("path", [*filter(python_in, PAGES)], ids=lambda path: path.name)
def test_examples_run(path, tmp_path):
    soundfile.write(tmp_path / "tower.wav", *soundfile.read(ROOT / "tools/demo.flac"))
    onnx.save(onnx.parser.parse_model(TWO_LOGITS), tmp_path / "mine.onnx")
    result = subprocess.run(
        [sys.executable, "-c", python_in(path)], cwd=tmp_path, capture_output=True
    )
    assert result.returncode == 0, result.stderr.decode()


def test_the_architecture_names_every_folder_and_only_files_that_exist():
    folders, files = set(), set()
    for first, *rest in re.findall(r"^\| (.*?)\|(.*)", page("architecture"), re.M):
        if heading := re.match(r"In `(.*)`", first):
            top = ROOT / heading[1]
        elif names := re.findall(r"`([\w/]+\.py)`", "".join(rest)):
            if first.strip():
                folders.add(folder := top / first.strip("` ").replace("Loose", ""))
            files |= {folder / name for name in names}
    assert [file for file in files if not file.exists()] == []
    assert {file.parent for file in ROOT.glob("edgelid/*/__init__.py")} <= folders
