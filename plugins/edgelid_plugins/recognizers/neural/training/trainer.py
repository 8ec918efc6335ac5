"""Fine-tunes the network, resumably, on a GPU if there is one."""

import itertools
import os
import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor

from edgelid import api
from edgelid_plugins.recognizers.neural.network.encoder import Network
from edgelid_plugins.recognizers.neural.network.pretrained import network_from_whisper
from edgelid_plugins.recognizers.neural.network.quantisation import calibrate_ranges
from edgelid_plugins.recognizers.neural.settings import STRIDE, NeuralSettings
from edgelid_plugins.recognizers.neural.training.batches import Batches
from edgelid_plugins.recognizers.neural.training.items import ItemMaker
from edgelid_plugins.recognizers.neural.training.labeller import label_frames
from edgelid_plugins.recognizers.neural.training.objective import Objective
from edgelid_plugins.recognizers.neural.training.optimiser import Optimiser
from edgelid_plugins.recognizers.neural.training.teacher import Teacher
from edgelid_plugins.recognizers.neural.training.transcripts import Transcripts

_CHECKPOINT_STEPS = 250
_SAMPLE_CLIPS = 300
_UNCLIPPED_SHARE = 7 / 8  # the rest of the steps get the network used to its clipping


def train_network(
    settings: NeuralSettings,
    data: api.TrainingSet,
    languages: Sequence[str],
    sample: Sequence[Tensor],
) -> tuple[Network, list[str]]:
    torch.manual_seed(data.seed)
    random.seed(data.seed)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    transcripts = Transcripts.of(data.clips)
    table, rows, frame_labels = _teaching(settings, data, transcripts, device)
    maker = ItemMaker(data, languages, transcripts, rows, frame_labels)
    network = network_from_whisper(
        settings.base,
        settings.feed_forward_width,
        len(transcripts.phones),
        len(maker.classes),
        sample,
    )
    objective = Objective(network, table, settings).to(device)
    optimiser = Optimiser(objective, settings.learning_rate, settings.steps)
    checkpoint = _Checkpoint(data.checkpoints / "training.pt", objective, optimiser)
    done = checkpoint.restore()

    # Without a GPU, the network has a use for every core.
    workers = (os.cpu_count() or 1) - 1 if device.type == "cuda" else 0
    batches = Batches(maker, settings.batch_s, [data.seed, done]).endless(workers)
    remaining = itertools.islice(batches, settings.steps - done)
    weights = torch.tensor([1, settings.teacher_weight, settings.language_weight], device=device)
    recent_losses = []
    for step, batch in enumerate(
        api.with_progress(remaining, data.stage, settings.steps, done), done + 1
    ):
        if step > _UNCLIPPED_SHARE * settings.steps and not network.is_calibrated:
            calibrate_ranges(network, sample)
        losses = objective(batch)
        optimiser.step(losses @ weights, step)
        recent_losses.append(losses.detach())
        if step % _CHECKPOINT_STEPS == 0:
            checkpoint.save(step)
            phone, imitation, language = torch.stack(recent_losses[-_CHECKPOINT_STEPS:]).mean(0)
            data.warn(f"step {step}, losses: {phone=:.3f}, {imitation=:.3f}, {language=:.3f}")
    return network.cpu().eval(), transcripts.phones


def _teaching(
    settings: NeuralSettings, data: api.TrainingSet, transcripts: Transcripts, device: torch.device
) -> tuple[Tensor, dict[api.TrainingClip, range], np.ndarray]:
    """The teacher's frames, each clip's rows among them, and each frame's phone."""
    if not settings.teacher_weight:
        return torch.zeros(1, 1), {}, np.zeros(1, int)
    table, rows = Teacher(settings.teacher, data.cache).targets(data.clips)
    return table, rows, label_frames(table.to(device), rows, transcripts.columns)


class _Checkpoint:
    def __init__(self, path: Path, *parts: Any) -> None:
        self._path = path
        self._parts = parts

    def save(self, step: int) -> None:
        unfinished = self._path.with_suffix(".part")
        torch.save((step, [part.state_dict() for part in self._parts]), unfinished)
        unfinished.replace(self._path)

    def restore(self) -> int:
        """Return the steps already done."""
        if not self._path.exists():
            return 0
        step, states = torch.load(self._path, map_location="cpu", weights_only=True)
        for part, state in zip(self._parts, states, strict=True):
            part.load_state_dict(state)
        return step


def sample_features(data: api.TrainingSet) -> list[Tensor]:
    rng = np.random.default_rng(data.seed)
    sample = [data.example(clip, rng, 5).inputs[0].frames for clip in data.draw(_SAMPLE_CLIPS, rng)]
    return [torch.from_numpy(frames[: len(frames) // STRIDE * STRIDE]) for frames in sample]
