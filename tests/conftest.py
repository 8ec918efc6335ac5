import os
import subprocess
import sys
from pathlib import Path

import hypothesis
import pytest

import edgelid
from edgelid.audio.files import read_audio

TESTS = Path(__file__).parent

hypothesis.settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow],
)
hypothesis.settings.load_profile("seeded")


@pytest.fixture(scope="session")
def engine():
    return edgelid.Engine.load()


@pytest.fixture(scope="session")
def speech_files():
    """One clean synthetic sentence of about four seconds in each language."""
    return {language: TESTS / "data" / f"{language}.flac" for language in ("es", "en")}


@pytest.fixture(scope="session")
def speech(speech_files):
    return {language: read_audio(path) for language, path in speech_files.items()}


@pytest.fixture(scope="session")
def shared():
    folder = TESTS.parent.parent / "shared"
    if not folder.is_dir():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs ../shared")
    return folder


@pytest.fixture(scope="session")
def run_edgelid():
    """Run the command as a user would. Whatever happens, it must not print a traceback."""

    def run(*arguments, **options):
        command = [sys.executable, "-m", "edgelid", *map(str, arguments)]
        options = {"capture_output": True, "text": True, "timeout": 300} | options
        result = subprocess.run(command, **options)
        assert "Traceback" not in str(result.stderr), result.stderr
        return result

    return run
