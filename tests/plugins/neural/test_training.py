import shutil

import numpy as np
import pytest

from tests import needs
from tests.toy_whisper import save_toy_whisper

pytestmark = [needs.module("torch", "the train extra"), needs.espeak]


@pytest.fixture
def stages(folder):
    save_toy_whisper(folder / "whisper", layers=1)
    settings = {"base": str(folder / "whisper"), "teacher_weight": 0.0, "steps": 16, "batch_s": 8.0}
    settings |= {"feed_forward_width": 33}  # odd, so that one weight has no neighbour
    rows = [
        ("mel", "frontend", "running-log-mel", "audio", {}),
        ("encoder", "recognizer", "neural", "mel", settings),
        ("head", "scorer", "language-head", "encoder", {}),
        ("classifier", "classifier", "average", "head", {"min_speech_s": 0.0}),
    ]
    return [
        {"name": name, "kind": kind, "plugin": plugin, "inputs": [source], "settings": own}
        for name, kind, plugin, source, own in rows
    ]


def test_a_run_stopped_before_its_export_resumes_to_the_same_network(
    folder, stages, train_toy, speech, monkeypatch, capsys
):
    from edgelid_plugins.recognizers.neural.training import batches, trainer

    monkeypatch.setattr(batches, "_POOL_CLIPS", 8)
    monkeypatch.setattr(trainer, "_SAMPLE_CLIPS", 20)
    monkeypatch.setattr(trainer, "_CHECKPOINT_STEPS", 8)

    def trained_logits():
        outputs = train_toy(folder, stages).model.outputs(speech["es"].resampled(8000))
        return outputs["encoder"].extras["language_votes"]

    first = trained_logits()
    assert capsys.readouterr().err.count("losses") == 2
    [fitted] = folder.glob("cache/encoder-*/fitted")
    shutil.rmtree(fitted)
    np.testing.assert_allclose(trained_logits(), first, atol=0.01)
    assert "losses" not in capsys.readouterr().err
