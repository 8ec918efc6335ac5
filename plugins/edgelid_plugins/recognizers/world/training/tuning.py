"""From Whisper's weights to the tuned network, resumably."""

import os
from collections.abc import Sequence

import numpy as np
import torch

from edgelid import api
from edgelid_plugins.recognizers.world.settings import WorldSettings
from edgelid_plugins.recognizers.world.training.batches import Batch, Batches
from edgelid_plugins.recognizers.world.training.distillation import Student, Teachers
from edgelid_plugins.recognizers.world.training.network import Network
from edgelid_plugins.recognizers.world.training.padding import unpadded
from edgelid_plugins.recognizers.world.training.pretrained import load_whisper

_PADDED_CLIPS, _PADDED_CLIP_S = 6, 4.4
_TEACHERS_SILENCE_S = 0.48
_CHECKPOINT_STEPS = 100


def tuned_network(
    settings: WorldSettings, data: api.TrainingSet, languages: Sequence[str]
) -> Network:
    """It uses a GPU if there is one."""
    device = torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    batches = Batches(data, languages, settings.batch_s)
    rng = np.random.default_rng(data.seed)
    sample = batches.draw(_PADDED_CLIPS, _PADDED_CLIP_S, rng).clean.to(device)
    base = load_whisper(settings.base, languages).to(device)
    network = unpadded(base, sample, settings.silence_s, settings.full_rate_layers)
    if not settings.steps:
        return network.cpu()
    teacher = load_whisper(settings.teacher, languages).to(device)
    teacher, base = (
        unpadded(whisper, sample, _TEACHERS_SILENCE_S, len(whisper.encoder))
        for whisper in (teacher, base)
    )
    teachers = Teachers(teacher, base, languages)
    student = Student(network, teacher.stem.out_features, settings)
    checkpoint = data.checkpoints / "tuning.pt"
    steps = range(student.resume(checkpoint), settings.steps)
    workers = (os.cpu_count() or 1) - 1 if device.type != "cpu" else 0
    loader = torch.utils.data.DataLoader(batches, None, sampler=steps, num_workers=workers)
    for step, drawn in zip(steps, api.with_progress(loader, data.stage, len(steps)), strict=True):
        batch = Batch(*(tensor.to(device) for tensor in drawn))
        with torch.autocast(device.type, torch.bfloat16):
            loss = student.loss(batch, teachers.targets(batch))
        student.learn(loss, (step + 1) / (settings.steps + 1))
        if (step + 1) % _CHECKPOINT_STEPS == 0 or step == steps[-1]:
            student.save(checkpoint, step + 1)
    return network.cpu()
