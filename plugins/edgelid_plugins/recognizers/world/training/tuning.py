"""From Whisper's weights to the tuned network, resumably."""

from collections.abc import Sequence

import numpy as np
import torch

from edgelid import api
from edgelid_plugins.recognizers.checkpoint import Checkpoint
from edgelid_plugins.recognizers.world.settings import WorldSettings
from edgelid_plugins.recognizers.world.training.batches import Batches
from edgelid_plugins.recognizers.world.training.distillation import Student, Teachers
from edgelid_plugins.recognizers.world.training.network import IN_PAIRS, Network
from edgelid_plugins.recognizers.world.training.padding import unpadded
from edgelid_plugins.recognizers.world.training.pretrained import load_whisper

_PADDED_CLIPS, _PADDED_CLIP_S = 6, 4.4
_EVENING_CLIPS, _EVENING_CLIP_S = 160, 2.4
_TEACHERS_SILENCE_S = 0.48
_CHECKPOINT_STEPS = 100


def tuned_network(
    settings: WorldSettings, data: api.TrainingSet, languages: Sequence[str]
) -> Network:
    batches, rng = Batches(data, languages, settings.batch_s), np.random.default_rng(data.seed)
    sample = batches.draw(_PADDED_CLIPS, _PADDED_CLIP_S, rng).clean
    base = load_whisper(settings.base, languages)
    network = unpadded(base, sample, settings.silence_s)
    if settings.steps:
        teacher, base = (
            unpadded(whisper, sample, _TEACHERS_SILENCE_S)
            for whisper in (load_whisper(settings.teacher, languages), base)
        )
        teachers = Teachers(teacher, base, languages)
        student = Student(network, teacher.stem.out_features, settings)
        checkpoint = Checkpoint(data.checkpoints / "training.pt", student, student.optimiser)
        steps = range(checkpoint.restore(), settings.steps)
        for step in api.with_progress(steps, data.stage, len(steps)):
            batch = batches.at(step)
            with torch.autocast("cpu", torch.bfloat16):
                loss = student.loss(batch, teachers.targets(batch))
            student.learn(loss, (step + 1) / (settings.steps + 1))
            if (step + 1) % _CHECKPOINT_STEPS == 0 or step == steps[-1]:
                checkpoint.save(step + 1)
    even_out(network, batches, settings.evened_share, rng)
    return network


@torch.no_grad()
def even_out(network: Network, batches: Batches, share: float, rng: np.random.Generator) -> None:
    """Lower each language's logit by a share of what it gets on other languages' clips."""
    batch = batches.draw(_EVENING_CLIPS, _EVENING_CLIP_S, rng)
    degraded = batch.degraded[: len(batch.labels)]
    logits = torch.cat([network(part, IN_PAIRS).logits for part in degraded.split(16)])
    is_other = batch.labels[:, None] != torch.arange(logits.shape[1])
    leaning = (logits * is_other).sum(0) / is_other.sum(0).clamp(1)
    network.language_head[1].bias = torch.nn.Parameter(-share * leaning)
