"""Model-labels speech with phones, by a small CTC network over the teacher's frames.

So clips with no transcript, and any stretch cut from a clip, can teach phones too.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from edgelid import api

_WIDTH, _TAPS, _DROPOUT = 384, 5, 0.2
_PASSES, _BATCH_CLIPS, _LEARNING_RATE = 6, 64, 4e-3
_MAX_CLIP_FRAMES = 400
_BLOCK_FRAMES = 50_000


def label_frames(
    table: Tensor,
    rows: Mapping[api.TrainingClip, range],
    columns: Mapping[api.TrainingClip, Sequence[int]],
) -> np.ndarray:
    """For each row of the teacher's table, the column of the phone that starts there, or else 0.

    `columns` are the phones of the clips that have a transcript.
    """
    known = [
        (table[rows[clip].start : rows[clip].stop], torch.tensor(phones))
        for clip, phones in columns.items()
        if phones and len(rows[clip]) <= _MAX_CLIP_FRAMES
    ]
    network = nn.Sequential(
        nn.Dropout(_DROPOUT),
        nn.Conv1d(table.shape[1], _WIDTH, _TAPS, padding="same"),
        nn.GELU(),
        nn.Conv1d(_WIDTH, 1 + max(max(phones, default=0) for phones in columns.values()), 1),
    ).to(table.device)
    _fit(network, sorted(known, key=lambda clip: len(clip[0])))
    network.eval()
    with torch.no_grad():
        blocks = [network(block.T.float()).argmax(0) for block in table.split(_BLOCK_FRAMES)]
    best = torch.cat(blocks).cpu().numpy()
    return np.where(np.diff(best, prepend=0), best, 0)


def _fit(network: nn.Module, clips: Sequence[tuple[Tensor, Tensor]]) -> None:
    batches = [clips[start : start + _BATCH_CLIPS] for start in range(0, len(clips), _BATCH_CLIPS)]
    order = torch.randperm(_PASSES * len(batches)) % len(batches)
    optimiser = torch.optim.AdamW(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, _LEARNING_RATE, len(order), pct_start=0.1
    )
    for number in api.with_progress(order.tolist(), "labeller", len(order)):
        frames, phones = zip(*batches[number], strict=True)
        logits = network(pad_sequence(list(frames), batch_first=True).mT.float())
        functional.ctc_loss(
            logits.permute(2, 0, 1).log_softmax(-1),
            torch.cat(phones).to(logits.device),
            torch.tensor(list(map(len, frames))),
            torch.tensor(list(map(len, phones))),
            zero_infinity=True,
        ).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()
