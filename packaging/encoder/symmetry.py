"""Layers that answer a turned or mirrored picture with the turned or mirrored answer (Cohen and Welling 2016).

Their weights are shared among the square's eight symmetries, so each can be saved as one ordinary convolution.
"""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from calcmap.core.arrays import Array


def _symmetries(square: Array) -> list[Array]:
    return [np.rot90(side, turns, axes=(-2, -1)) for side in (square, square[..., ::-1]) for turns in range(4)]


def _products() -> Array:
    """(8, 8): which symmetry results from doing the column's and then the row's."""
    moved = _symmetries(np.arange(4).reshape(2, 2))
    return np.array(
        [[[each.tolist() for each in moved].index(then.tolist()) for then in _symmetries(first)] for first in moved]
    ).T


@dataclass(frozen=True)
class Channels:
    """First come the directed features, with a channel for each symmetry, and then the plain ones, with one."""

    directed: int
    plain: int

    def __len__(self) -> int:
        return 8 * self.directed + self.plain

    def permutations(self) -> Array:
        """(8, n_channels): the channel that each one becomes under each symmetry."""
        directed = 8 * np.arange(self.directed)[:, None] + _products()[:, None]
        plain = np.broadcast_to(np.arange(8 * self.directed, len(self)), (8, self.plain))
        return np.hstack([directed.reshape(8, -1), plain])

    def features(self) -> Array:
        """(n_channels,): the feature that each channel belongs to."""
        return np.unique(self.permutations().min(axis=0), return_inverse=True)[1]


class SymmetricBlock(nn.Module):
    """Convolution, batch normalisation and ReLU. An even kernel halves the picture."""

    def __init__(self, before: Channels, after: Channels, kernel: int) -> None:
        super().__init__()
        places = np.arange(len(after) * len(before) * kernel**2).reshape(len(after), len(before), kernel, kernel)
        alike = [
            _symmetries(places[outputs][:, inputs])[np.argmin(undoing)]
            for outputs, inputs, undoing in zip(after.permutations(), before.permutations(), _products(), strict=True)
        ]
        kinds, shared = np.unique(np.min(alike, axis=0), return_inverse=True)
        self.shared = torch.from_numpy(shared.reshape(places.shape).transpose(0, 2, 3, 1).flatten())
        self.sharers, self.shape = self.shared.bincount(), (len(after), kernel, kernel, len(before))
        self.features = torch.from_numpy(after.features())
        self.stride, self.padding = 2 - kernel % 2, (kernel - 1) // 2
        self.weights = nn.Parameter(torch.randn(len(kinds))[self.shared].view(len(after), -1) / places[0].size ** 0.5)
        self.gains = nn.Parameter(torch.ones(after.directed + after.plain))
        self.offsets = nn.Parameter(torch.zeros(after.directed + after.plain))
        self.register_buffer("means", torch.zeros(len(after)))
        self.register_buffer("variances", torch.ones(len(after)))

    def forward(self, planes: Tensor) -> Tensor:
        gains, offsets = self.gains[self.features], self.offsets[self.features]
        if not self.training:
            return nn.functional.conv2d(planes, *self.folded(), self.stride, self.padding).relu()
        summed = nn.functional.conv2d(planes, self._kernels(), None, self.stride, self.padding)
        return nn.functional.batch_norm(summed, self.means, self.variances, gains, offsets, True, 0.03).relu_()

    def folded(self) -> tuple[Tensor, Tensor]:
        """Kernels and biases that include the normalisation, with one feature's channels normalised alike."""
        means, variances = (
            (self.features.bincount(each) / self.features.bincount())[self.features]
            for each in (self.means, self.variances)
        )
        gains = self.gains[self.features] / (variances + 1e-5).sqrt()
        return self._kernels() * gains[:, None, None, None], self.offsets[self.features] - gains * means

    def _kernels(self) -> Tensor:
        """The mean of the weights that must be alike. The optimiser needs them all, as one matrix."""
        means = torch.zeros(len(self.sharers)).index_add(0, self.shared, self.weights.flatten()) / self.sharers
        return means.index_select(0, self.shared).view(self.shape).permute(0, 3, 1, 2)


def without_direction(pooled: Tensor, channels: Channels) -> Tensor:
    """(n, 2 * directed + plain): each directed feature's mean and its strongest direction, and the plain ones."""
    directed = pooled[:, : 8 * channels.directed].unflatten(1, (-1, 8))
    return torch.cat([directed.mean(2), directed.amax(2), pooled[:, 8 * channels.directed :]], 1)
