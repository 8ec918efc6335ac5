"""Bundles as 0.3.0 wrote them give the answers that 0.3.0 gave.

`data/released/` has each one's index, and one copy of each of their files.
"""

import json
import shutil
import tomllib
from pathlib import Path

import numpy as np
import pytest

from edgelid import Engine, api
from edgelid.engine.scoring import Scoring
from edgelid.model.bundle import sha256_of

ROOT = Path(__file__).parents[2]
RELEASED = ROOT / "tests/data/released"
ANSWERS = json.loads((RELEASED / "answers.json").read_text())


def assemble(name, folder):
    by_content = {sha256_of(file): file for file in RELEASED.glob("*/*")}
    index = Path(shutil.copy(RELEASED / f"{name}.toml", folder / "model.toml"))
    for file, digest in tomllib.loads(index.read_text("utf-8"))["sha256"].items():
        (folder / file).parent.mkdir(exist_ok=True)
        shutil.copy(by_content[digest], folder / file)
    return index


def check_answers(folder, answers):
    engine, exchange = Engine.load(folder), api.read_audio(ROOT / "tools/demo.flac")
    for answer in answers:
        start, end = (round(answer[key] * exchange.rate_hz) for key in ("start_s", "end_s"))
        scoring = Scoring(engine.model)
        scoring.add(exchange.samples[start:end])
        given = engine.policy.decide(scoring.finish().probabilities, 0, 0, True).probabilities
        assert list(given) == list(answer["probabilities"])
        # int8 sums differ a little from one CPU to another.
        expected = np.log([*answer["probabilities"].values()])
        np.testing.assert_allclose(np.log([*given.values()]), expected, rtol=0.03, atol=0.05)


@pytest.mark.parametrize("name", ANSWERS)
def test_it_answers_as_it_did(name, tmp_path):
    assemble(name, tmp_path)
    check_answers(tmp_path, ANSWERS[name])


def test_settings_that_have_since_been_retired_are_accepted(tmp_path):
    index = assemble("es-en", tmp_path)
    text = index.read_text("utf-8").replace("steps = 16000", "blend_step = 15000")
    index.write_text(text.replace("words = 200", 'accents = { en = { h = "x" } }'), "utf-8")
    check_answers(tmp_path, ANSWERS["es-en"])
