"""The teacher's lessons, and the losses on them."""

import numpy as np
import pytest
import soundfile

from edgelid import api
from tests import needs
from tests.toy_whisper import save_toy_whisper

pytestmark = needs.module("torch", "the train extra")
DURATIONS_S = (0.3, 2.0, 2.1, 17.0)  # two share a batch, and the last is heard in pieces


@pytest.fixture
def teach(tmp_path, speech):
    from edgelid_plugins.recognizers.neural.training.teacher import Teacher

    save_toy_whisper(tmp_path / "whisper", width=64)
    clips = []
    for duration_s in DURATIONS_S:
        path, samples = tmp_path / f"{duration_s}.wav", speech["es"].resampled(16000).samples
        soundfile.write(path, np.resize(samples, round(duration_s * 16000) - 1), 16000)
        clips += [api.TrainingClip(path, name, "") for name in ("es", "en", api.OTHER)]
    return lambda: Teacher(str(tmp_path / "whisper"), clips, tmp_path).lessons(["es", "en"])


def test_each_clip_has_a_row_a_frame_and_only_a_label_that_whisper_shares_is_native(teach):
    lessons = teach()
    for clip, rows in lessons.rows.items():
        assert len(rows) == pytest.approx(float(clip.path.stem) / 0.04, abs=1)
    assert sum(map(len, lessons.rows.values())) == len(lessons.frames)
    assert len(lessons.native_rows) == len(DURATIONS_S)
    for clip, row in lessons.native_rows.items():
        assert ["en", "es", api.OTHER][lessons.language_logits[row].argmax()] == clip.language


def test_whisper_hears_each_clip_only_once(teach, tmp_path):
    first = teach()
    (tmp_path / "whisper" / "model.safetensors").unlink()
    assert teach().frames.equal(first.frames)


def test_the_language_loss_counts_early_votes_and_starts_again_at_a_change():
    import torch

    from edgelid_plugins.recognizers.neural.network.encoder import Prediction
    from edgelid_plugins.recognizers.neural.training.objective import language_loss

    def loss(voted, spoken):
        votes = 5 * torch.eye(3)[None, voted]
        prediction = Prediction(torch.full((1, len(voted), 1), -9.0), votes, votes, [])
        return language_loss(prediction, torch.tensor([spoken])).item()

    right = loss([0] * 6, [0] * 6)
    assert loss([1, 0, 0, 0, 0, 0], [0] * 6) > loss([0, 0, 0, 0, 0, 1], [0] * 6) + 0.5
    assert loss([0, 0, 0, 1, 1, 1], [0, 0, 0, 1, 1, 1]) == pytest.approx(right, abs=1e-5)
