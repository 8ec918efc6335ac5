import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

from edgelid.api import StageSpec
from edgelid.model.bundle_writer import write_bundle
from edgelid.model.spec import ModelSpec, SegmenterSpec

RATE_HZ = 8000
FAVOURITE_TONES = {
    "es": [0, 1, 2, 3],
    "en": [4, 5, 6, 7],
    "accented": [0, 1, 4],  # English that the model takes for Spanish
    "like-es": [0, 1],  # another language that the model takes for Spanish
    "fr": [8, 9],
    "de": [10, 11],
}


@pytest.fixture
def tone_model(tmp_path, monkeypatch):
    """The bundle, with its plugins installed as a package of their own."""
    packages = tmp_path / "packages"
    about = packages / "tones-1.dist-info"
    about.mkdir(parents=True)
    (about / "METADATA").write_text("Name: tones\nVersion: 1\n")
    (about / "entry_points.txt").write_text("[edgelid]\ntones = tone_plugins\n")
    shutil.copy(Path(__file__).with_name("tone_plugins.py"), packages)
    monkeypatch.syspath_prepend(packages)
    monkeypatch.setenv("PYTHONPATH", str(packages), prepend=os.pathsep)
    stages = (
        StageSpec("tones", "recognizer", "tones", ("audio",)),
        StageSpec("thirds", "scorer", "thirds", ("tones",)),
        StageSpec("classifier", "classifier", "softmax", ("thirds",)),
    )
    segmenter = SegmenterSpec("whole-file")
    spec = ModelSpec(languages=("es", "en"), rate_hz=RATE_HZ, segmenter=segmenter, stages=stages)
    write_bundle(tmp_path / "model", spec, {})
    return tmp_path / "model"


@pytest.fixture
def say():
    """Fresh speech in a manner of speaking, on every call."""
    rng = np.random.default_rng(0)

    def say(manner, seconds=3):
        count = round(10 * seconds)
        favoured = rng.choice(FAVOURITE_TONES[manner], count)
        tones = np.where(rng.random(count) < 0.6, favoured, rng.integers(12, size=count))
        times_s = np.arange(RATE_HZ // 10) / RATE_HZ
        return 0.3 * np.sin(2 * np.pi * np.outer(400 + 100 * tones, times_s)).ravel()

    return say


@pytest.fixture
def site(tmp_path, say):
    """Adds clips to the site's folder: `site(en=("accented", 30))`."""

    def add(**folders):
        for name, (manner, count) in folders.items():
            folder = tmp_path / "site" / name
            folder.mkdir(parents=True, exist_ok=True)
            for number in range(count):
                soundfile.write(folder / f"{manner}{number}.wav", say(manner), RATE_HZ)
        return tmp_path / "site"

    return add


@pytest.fixture
def out(tmp_path):
    return tmp_path / "adapted"


@pytest.fixture
def adapt(run_edgelid, tone_model, out):
    """Runs the command. Later options override these."""
    return lambda *arguments: run_edgelid("adapt", "--model", tone_model, "--out", out, *arguments)
