"""Lets a network's training resume where it stopped."""

from pathlib import Path
from typing import Any

import torch


class Checkpoint:
    def __init__(self, path: Path, *parts: Any) -> None:
        """Each of the `parts` has a `state_dict`."""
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
