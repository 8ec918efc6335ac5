import importlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "plugins/example"


@pytest.fixture(scope="session")
def example_site(tmp_path_factory):
    """A folder with the example package installed in it, for PYTHONPATH."""
    source = shutil.copytree(EXAMPLE, tmp_path_factory.mktemp("example") / "source")
    install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target"]
    subprocess.run([*install, source.parent / "site", source], check=True)
    return source.parent / "site"


@pytest.fixture
def example(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLE)
    return importlib.import_module("edgelid_example")


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a one-module plugin package for the length of a test."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))

    def install_package(name, source):
        (tmp_path / f"{name}.py").write_text(source)
        about = tmp_path / f"{name}-1.2.dist-info"
        about.mkdir()
        (about / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.2\n")
        (about / "entry_points.txt").write_text(f"[edgelid]\n{name} = {name}\n")
        importlib.invalidate_caches()
        sys.modules.pop(name, None)

    return install_package
