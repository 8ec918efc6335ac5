from pathlib import Path

import numpy as np

from edgelid import api
from tests import needs

pytestmark = needs.module("torch", "the train extra")


def test_a_clip_with_no_transcript_gets_the_phones_that_its_frames_show(monkeypatch):
    import torch

    from edgelid_plugins.recognizers.neural.training import labeller

    monkeypatch.setattr(labeller, "_BATCH_CLIPS", 4)
    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    clips = [api.TrainingClip(Path(str(number)), "es", "") for number in range(100)]
    spoken = {clip: (1 + rng.permutation(5)).tolist() for clip in clips}
    frames = np.repeat([[0, *phones, 0] for phones in spoken.values()], 3)
    table = torch.tensor(
        np.eye(6).repeat(3, axis=1)[frames] + rng.normal(0, 0.1, (len(frames), 18))
    )
    rows = {clip: range(21 * number, 21 * number + 21) for number, clip in enumerate(clips)}
    labels = labeller.label_frames(table, rows, spoken | {clips[0]: []})
    assert [label for label in labels[rows[clips[0]]] if label] == spoken[clips[0]]
