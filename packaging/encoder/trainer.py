"""Gradient descent on the bank's pictures, in bfloat16."""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from calcmap.core.arrays import Array
from encoder.bank import LEVELS, Bank
from encoder.losses import WEIGHTS, Targets, losses
from encoder.network import Network

BATCH = 48
_RATE = 4e-3
_WARM_UP_STEPS = 60
_MOST_SHIFT = 8


class Trainer:
    def __init__(self, checkpoint: Path) -> None:
        """It goes on from the checkpoint, if there is one."""
        torch.manual_seed(0)
        self.checkpoint, self.network, self.steps = checkpoint, Network(), 0
        named = dict(self.network.named_parameters())
        # Muon learns faster than Adam, but only suits the matrices between the first layer and the last.
        inner = [
            name for name in named if named[name].ndim == 2 and min(named[name].shape) > 32 and "heads" not in name
        ]
        matrices = [named.pop(name) for name in inner]
        self.optimisers = [
            torch.optim.Muon(matrices, weight_decay=0.15, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(named.values(), betas=(0.9, 0.98), weight_decay=0.01),
        ]
        if checkpoint.exists():
            saved = torch.load(checkpoint)
            self.network.load_state_dict(saved["network"])
            for optimiser, state in zip(self.optimisers, saved["optimisers"], strict=True):
                optimiser.load_state_dict(state)
            self.steps = saved["steps"]

    def step(self, bank: Bank, targets: Targets, progress: float) -> dict[str, float]:
        """`progress` runs from 0 to 1. The rate is steady at first, and then falls to nothing."""
        rng = np.random.default_rng(self.steps)
        self.steps += 1
        for optimiser in self.optimisers:
            optimiser.param_groups[0]["lr"] = _RATE * min(self.steps / _WARM_UP_STEPS, 1, (1 - progress) / 0.6)
        subjects = rng.choice(len(bank), BATCH, replace=False)
        planes = _varied(rng, bank.planes(subjects))
        outputs = self.network.train()(planes, torch.from_numpy(bank.pixel_mm[subjects]).flatten())
        parts = losses(outputs.unflatten(0, (BATCH, 3)), targets, subjects)
        self.network.zero_grad()
        torch.stack([WEIGHTS[name] * loss for name, loss in parts.items()]).sum().backward()
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 5)
        for optimiser in self.optimisers:
            optimiser.step()
        return {name: loss.item() for name, loss in parts.items()}

    def save(self) -> None:
        optimisers = [optimiser.state_dict() for optimiser in self.optimisers]
        state = {"network": self.network.state_dict(), "optimisers": optimisers, "steps": self.steps}
        torch.save(state, draft := self.checkpoint.with_suffix(".part"))
        draft.replace(self.checkpoint)


def _varied(rng: Generator, stored: Array) -> Tensor:
    """Each picture a little shifted and with another contrast, so that no two passes over the bank are alike."""
    stored = stored.reshape(-1, *stored.shape[2:])
    side = stored.shape[-1]
    padded = np.pad(stored, [(0, 0), (0, 0), *[(_MOST_SHIFT // 2,) * 2] * 2])
    corners = rng.integers(_MOST_SHIFT + 1, size=(len(stored), 2))
    shifted = np.stack([each[:, y : y + side, x : x + side] for each, (x, y) in zip(padded, corners, strict=True)])
    gains = torch.from_numpy(rng.lognormal(0, [0.12, 0.08, 0], (len(stored), 3)) / LEVELS).bfloat16()
    return torch.from_numpy(shifted).bfloat16().mul_(gains[..., None, None])
