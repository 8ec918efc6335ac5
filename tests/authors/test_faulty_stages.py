"""A stage that misbehaves is named in one line, and never yields an answer."""

import json

import pytest

from edgelid.api import StageSpec
from edgelid.model.bundle_writer import write_bundle
from edgelid.model.spec import ModelSpec, SegmenterSpec

PLUGINS = """
from __future__ import annotations
import numpy as np
from edgelid import api
EDGELID_API_VERSION = 1

class Level(api.Scorer):
    def run(self, audio: api.Audio):
        return api.Scores({"level": np.ones(1, np.float32)}, audio.duration_s)

class Guess(api.Classifier):
    def run(self, scores):
        return {"es": np.float32(0.9), "en": np.float32(0.1)}

edgelid_scorers = api.hookimpl(lambda: {"level": Level})
edgelid_classifiers = api.hookimpl(lambda: {"guess": Guess})
"""


@pytest.fixture
def identify(install, run_edgelid, speech_files, tmp_path):
    def identify(source):
        install("hunches", source)
        stages = (
            StageSpec("first", "scorer", "level", ("audio",)),
            StageSpec("last", "classifier", "guess", ("first",)),
        )
        spec = ModelSpec(
            languages=("es", "en"), rate_hz=8000, segmenter=SegmenterSpec("energy"), stages=stages
        )
        write_bundle(tmp_path / "model", spec, {})
        return run_edgelid("identify", "--json", "--model", tmp_path / "model", speech_files["es"])

    return identify


def test_numpy_probabilities_reach_json(identify):
    assert json.loads(identify(PLUGINS).stdout)["probabilities"] == {"es": 0.9, "en": 0.1}


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("audio.duration_s", "1 / 0", "scorer 'level' of hunches failed: ZeroDivisionError"),
        ("audio.duration_s", "1 / 0", "hunches.py, line 9"),
        ("np.float32(0.9)", "np.nan", "classifier 'guess' of hunches failed"),
        ('"es"', '"spanish"', "are not probabilities of es, en"),
        ("api.Audio", "api.Features", "takes features, but 'audio' gives audio"),
        ("class Guess(api.Classifier):", "class Guess(api.Classifier):\n    __init__ = 1", "guess"),
        ('"guess"', '"other-name"', "Or install the package"),
    ],
)
def test_a_faulty_stage_is_named(identify, right, wrong, cause):
    result = identify(PLUGINS.replace(right, wrong))
    [line] = result.stderr.splitlines()
    assert cause in line
    assert (result.returncode, result.stdout) == (1, "")
