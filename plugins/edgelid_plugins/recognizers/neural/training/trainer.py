"""Fine-tunes the network, resumably, on a GPU if there is one."""

import itertools
import random
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np
import torch
from torch import Tensor

from edgelid import api
from edgelid_plugins.recognizers.checkpoint import Checkpoint
from edgelid_plugins.recognizers.neural.network.encoder import Network
from edgelid_plugins.recognizers.neural.network.pretrained import network_from_whisper
from edgelid_plugins.recognizers.neural.network.quantisation import calibrate_ranges
from edgelid_plugins.recognizers.neural.settings import STRIDE, NeuralSettings
from edgelid_plugins.recognizers.neural.training.batches import Batches
from edgelid_plugins.recognizers.neural.training.items import ItemMaker
from edgelid_plugins.recognizers.neural.training.labeller import label_frames
from edgelid_plugins.recognizers.neural.training.objective import Objective
from edgelid_plugins.recognizers.neural.training.optimiser import Optimiser
from edgelid_plugins.recognizers.neural.training.teacher import Lessons, Teacher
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
    lessons, frame_labels = Lessons(), np.zeros(1, int)
    if settings.teacher_weight:
        lessons = Teacher(settings.teacher, data.clips, data.cache).lessons(languages)
        frame_labels = label_frames(lessons.frames.to(device), lessons.rows, transcripts.columns)
    maker = ItemMaker(data, languages, transcripts, lessons, frame_labels)
    network = network_from_whisper(
        settings.base,
        settings.feed_forward_width,
        len(transcripts.phones),
        len(maker.classes),
        sample,
    )
    objective = Objective(network, lessons, settings).to(device)
    with _cores_shared(device) as workers:
        _run_steps(objective, maker, workers, settings, data, sample)
    return network.cpu().eval(), transcripts.phones


@contextmanager
def _cores_shared(device: torch.device) -> Iterator[int]:
    """Gives the number of processes that degrade audio. Torch's threads must not wait for them."""
    cores = torch.get_num_threads()
    workers = cores - 1 if device.type == "cuda" else min(cores - 1, cores // 4 + 1)
    torch.set_num_threads(cores - workers)
    try:
        yield workers
    finally:
        torch.set_num_threads(cores)


def _run_steps(
    objective: Objective,
    maker: ItemMaker,
    workers: int,
    settings: NeuralSettings,
    data: api.TrainingSet,
    sample: Sequence[Tensor],
) -> None:
    optimiser = Optimiser(objective, settings.learning_rate, settings.steps)
    checkpoint = Checkpoint(data.checkpoints / "training.pt", objective, optimiser)
    done = checkpoint.restore()
    batches = Batches(maker, settings.batch_s, [data.seed, done]).endless(workers)
    remaining = itertools.islice(batches, settings.steps - done)
    recent: deque[Tensor] = deque(maxlen=_CHECKPOINT_STEPS)
    for step, batch in enumerate(
        api.with_progress(remaining, data.stage, settings.steps, done), done + 1
    ):
        if step > _UNCLIPPED_SHARE * settings.steps and not objective.network.is_calibrated:
            calibrate_ranges(objective.network, sample)
        named = objective(batch)
        losses = torch.stack(list(named.values()))
        optimiser.step(losses.sum(), step)
        recent.append(losses.detach())
        if step % _CHECKPOINT_STEPS == 0:
            checkpoint.save(step)
            means = zip(named, torch.stack(list(recent)).mean(0), strict=True)
            data.warn(f"step {step}, losses: {', '.join(f'{n} {mean:.3f}' for n, mean in means)}")


def sample_features(data: api.TrainingSet) -> list[Tensor]:
    rng = np.random.default_rng(data.seed)
    sample = [data.example(clip, rng, 5).inputs[0].frames for clip in data.draw(_SAMPLE_CLIPS, rng)]
    return [torch.from_numpy(frames[: len(frames) // STRIDE * STRIDE]) for frames in sample]
