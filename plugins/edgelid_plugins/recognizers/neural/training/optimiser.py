"""How the weights move: Muon for the pretrained matrices, and AdamW for the rest."""

from typing import Any

import torch
from torch import nn

from edgelid_plugins.recognizers.neural.training.objective import Objective

_WARM_UP_STEPS = 200
_DECAY_SHARE = 0.75  # of the steps, the last, over which the rate falls
_HEAD_RATE = 5
_WEIGHT_DECAY = 0.02
_MAX_GRADIENT_NORM = 2.0


class Optimiser:
    def __init__(self, objective: Objective, learning_rate: float, steps: int) -> None:
        self._learning_rate, self._steps = learning_rate, steps
        self._weights = list(objective.parameters())
        network = objective.network
        new = (
            network.phone_head,
            network.language_head,
            objective.to_teacher,
            objective.to_posterior,
        )
        heads = list(nn.ModuleList(new).parameters())
        body = [weight for weight in self._weights if all(weight is not own for own in heads)]
        self._adam = torch.optim.AdamW(
            [{"params": heads}, {"params": [weight for weight in body if weight.ndim == 1]}],
            betas=(0.9, 0.98),
            weight_decay=_WEIGHT_DECAY,
            fused=True,
        )
        self._muon = torch.optim.Muon(
            [weight for weight in body if weight.ndim == 2],
            weight_decay=_WEIGHT_DECAY,
            ns_steps=4,  # each is a thirtieth of the time
            adjust_lr_fn="match_rms_adamw",
        )

    def step(self, loss: torch.Tensor, number: int) -> None:
        loss.backward()
        nn.utils.clip_grad_norm_(self._weights, _MAX_GRADIENT_NORM)
        rate = self._learning_rate * min((1 - number / self._steps) / _DECAY_SHARE + 0.01, 1)
        heads, *body = *self._adam.param_groups, *self._muon.param_groups
        heads["lr"] = _HEAD_RATE * rate
        # The body waits for the heads, whose first gradients are noise that would erase it.
        for group in body:
            group["lr"] = rate * min(max(number / _WARM_UP_STEPS - 0.3, 0), 1)
        for optimiser in (self._adam, self._muon):
            optimiser.step()
            optimiser.zero_grad()

    def state_dict(self) -> dict[str, Any]:
        return {"adam": self._adam.state_dict(), "muon": self._muon.state_dict()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self._adam.load_state_dict(state["adam"])
        self._muon.load_state_dict(state["muon"])
