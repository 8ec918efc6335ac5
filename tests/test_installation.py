"""The package as users get it: installed elsewhere, with none of the checkout on the path."""

import json
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

import pytest

from tests import needs

ROOT = Path(__file__).parent.parent

pytestmark = needs.program("git")


def run(*command, **options):
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree, committed to a repository of its own."""
    folder = tmp_path_factory.mktemp("source") / "edgelid"
    junk = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "tests")
    shutil.copytree(ROOT, folder, ignore=junk)
    git = ["git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "test"]):
        run(*git, *arguments)
    return folder


def wheel(repository, folder):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, repository)
    return next(folder.glob("*.whl"))


def git_url(repository, _folder):
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("origin", [wheel, git_url])
def test_identify_works_once_installed(origin, repository, speech_files, tmp_path):
    venv.create(tmp_path / "env", symlinks=os.name == "posix")
    python = tmp_path / "env/bin/python"
    run(
        sys.executable,
        "-m",
        "pip",
        "--python",
        python,
        "install",
        "--no-compile",
        origin(repository, tmp_path),
    )

    line = run(python.with_name("edgelid"), "identify", "--json", speech_files["es"], cwd=tmp_path)
    assert json.loads(line)["language"] == "es"
    run(python.with_name("edgelid"), "review", speech_files["es"], "--out", "page", cwd=tmp_path)
    assert all((tmp_path / "page" / f.name).exists() for f in ROOT.glob("edgelid/review/page/*"))
    [record] = tmp_path.glob("env/lib/*/site-packages/edgelid-*/RECORD")
    installed = [line for line in record.read_text().splitlines() if not line.startswith("../")]
    assert all(line.startswith("edgelid") for line in installed)
    assert not list(tmp_path.glob("env/lib/*/site-packages/torch"))
