"""Fine-tunes the network on phones, on the teacher's frames and, lightly, on the language."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from edgelid import api
from edgelid_plugins.recognizers.neural.batches import NO_LANGUAGE, Batch, Batches
from edgelid_plugins.recognizers.neural.network import Network, Prediction
from edgelid_plugins.recognizers.neural.pretrained import network_from_whisper
from edgelid_plugins.recognizers.neural.recognizer import STRIDE, NeuralRecognizer
from edgelid_plugins.recognizers.neural.teacher import TARGET_WIDTH, Teacher

_CHECKPOINT_STEPS = 250
_WARM_UP_STEPS = 250
_HEAD_RATE = 10
_PRUNING_CLIPS = 150


def train_network(
    settings: NeuralRecognizer.Settings, data: api.TrainingSet, languages: Sequence[str]
) -> tuple[Network, list[str]]:
    torch.manual_seed(data.seed)
    teacher = Teacher(settings.teacher, data.cache)
    teacher_frames = teacher.targets(list(data.clips)) if settings.teacher_weight else {}
    batches = Batches(data, languages, teacher_frames, settings.batch_s)
    network = network_from_whisper(
        settings.base,
        settings.feed_forward_width,
        len(batches.phones),
        len(batches.classes),
        _sample_features(data),
    )
    to_teacher = nn.Linear(network.stem.out_features, TARGET_WIDTH)
    trained = nn.ModuleList([network, to_teacher])
    heads = [*nn.ModuleList([network.phone_head, network.language_head, to_teacher]).parameters()]
    body = [weight for weight in trained.parameters() if all(weight is not own for own in heads)]
    optimizer = torch.optim.AdamW(
        [{"params": heads}, {"params": body}], betas=(0.9, 0.98), weight_decay=0.02, fused=True
    )

    checkpoint, done = data.checkpoints / "checkpoint.pt", 0
    if checkpoint.exists():
        done, weights, optimizer_state = torch.load(checkpoint, weights_only=True)
        trained.load_state_dict(weights)
        optimizer.load_state_dict(optimizer_state)
    midway = data.checkpoints / "midway.pt"
    rng = np.random.default_rng([data.seed, done])
    remaining = itertools.islice(batches.endless(rng), settings.steps - done)
    recent_losses = []
    for step, batch in enumerate(
        api.with_progress(remaining, data.stage, settings.steps, done), done + 1
    ):
        with torch.autocast("cpu", torch.bfloat16):
            prediction = network(batch.features)
            imitation = to_teacher(prediction.hidden)
        losses = torch.stack(
            [
                _phone_loss(prediction, batch),
                _teacher_loss(imitation, batch),
                _language_loss(prediction, batch),
            ]
        )
        (losses @ torch.tensor([1, settings.teacher_weight, settings.language_weight])).backward()
        nn.utils.clip_grad_norm_(trained.parameters(), 2.0)
        for group, rate in zip(optimizer.param_groups, _rates(step, settings.steps), strict=True):
            group["lr"] = settings.learning_rate * rate
        optimizer.step()
        optimizer.zero_grad()
        recent_losses.append(losses.detach())
        if step == settings.blend_step:
            torch.save(network.state_dict(), midway)
        if step % _CHECKPOINT_STEPS == 0:
            unfinished = checkpoint.with_suffix(".part")
            torch.save((step, trained.state_dict(), optimizer.state_dict()), unfinished)
            unfinished.replace(checkpoint)
            means = torch.stack(recent_losses[-_CHECKPOINT_STEPS:]).mean(0)
            data.warn(
                "step {}, losses: phone {:.3f}, teacher {:.3f}, language {:.3f}".format(
                    step, *means
                )
            )
    if midway.exists():
        _blend(network, torch.load(midway, weights_only=True))
    return network.eval(), batches.phones


def _blend(network: Network, earlier: dict[str, Tensor]) -> None:
    """Late steps forget some of what Whisper knew, and the mean of the two keeps more of it."""
    final = network.state_dict()
    network.load_state_dict({name: (final[name] + earlier[name]) / 2 for name in final})


def _sample_features(data: api.TrainingSet) -> list[Tensor]:
    rng = np.random.default_rng(data.seed)
    sample = [
        data.example(clip, rng, 5).inputs[0].frames for clip in data.draw(_PRUNING_CLIPS, rng)
    ]
    return [torch.from_numpy(frames[: len(frames) // STRIDE * STRIDE]) for frames in sample]


def _rates(step: int, steps: int) -> tuple[float, float]:
    """Relative learning rates for the new heads and for the pretrained body."""
    decay = 0.01 + 0.495 * (1 + math.cos(math.pi * step / steps))
    # The body waits for the heads, whose first gradients are noise that would erase it.
    return _HEAD_RATE * decay, decay * float(np.clip(step / _WARM_UP_STEPS - 0.3, 0, 1))


def _phone_loss(prediction: Prediction, batch: Batch) -> Tensor:
    """CTC, per frame of the whole batch."""
    known = {row: item.phones for row, item in enumerate(batch.items) if item.phones is not None}
    if not known:
        return torch.zeros(())
    rows, frames, _ = prediction.phone_log_posteriors.shape
    loss = functional.ctc_loss(
        prediction.phone_log_posteriors[list(known)].transpose(0, 1),
        torch.tensor([column for phones in known.values() for column in phones], dtype=torch.long),
        torch.full((len(known),), frames),
        torch.tensor([len(phones) for phones in known.values()]),
        reduction="sum",
        zero_infinity=True,
    )
    return 3 * loss / (rows * frames)


def _teacher_loss(imitation: Tensor, batch: Batch) -> Tensor:
    known = {
        row: i.teacher_frames for row, i in enumerate(batch.items) if i.teacher_frames is not None
    }
    if not known:
        return torch.zeros(())
    is_target = torch.zeros(imitation.shape[:2], dtype=torch.bool)
    for row, frames in known.items():
        is_target[row, : len(frames)] = True
    return functional.mse_loss(
        imitation[is_target].float(), torch.cat(list(known.values())).float()
    )


def _language_loss(prediction: Prediction, batch: Batch) -> Tensor:
    labels = torch.tensor([item.language for item in batch.items])
    loss = functional.cross_entropy(
        prediction.language_logits,
        labels,
        ignore_index=NO_LANGUAGE,
        reduction="sum",
        label_smoothing=0.02,
    )
    return loss / len(labels)
