"""The network: a symmetric trunk, pooling that follows the calcifications, and a head for each thing that it learns."""

import torch
from torch import Tensor, nn

from encoder.bank import CLASSES
from encoder.subjects import FACTS
from encoder.symmetry import Channels, SymmetricBlock, without_direction

HEADS = {"teacher": 96, "identity": 48, "classes": len(CLASSES), "facts": len(FACTS)}
_HIDDEN = 384

_INPUT, _FINE, _SMALL = Channels(0, 4), Channels(3, 8), Channels(4, 16)
_MEDIUM, _LARGE, _LAST = Channels(9, 24), Channels(18, 48), Channels(24, 128)
_ATTENDED = Channels(12, 64)


class Pooling(nn.Module):
    """Each feature's mean over the region, and its mean where the network chooses to look."""

    def __init__(self, channels: Channels) -> None:
        super().__init__()
        self.channels = channels
        self.attention = nn.Linear(channels.plain, 1)
        self.width = 2 * (2 * channels.directed + channels.plain) + 1

    def forward(self, planes: Tensor, inside: Tensor) -> Tensor:
        places = planes.flatten(2).transpose(1, 2)
        region = nn.functional.avg_pool2d(inside, inside.shape[2] // planes.shape[2]).flatten(1)
        interest = region * self.attention(places[..., -self.channels.plain :])[..., 0].float().sigmoid()
        weights = torch.stack([region, interest], 1)
        totals = weights.sum(2, keepdim=True) + 0.01
        means = ((weights / totals) @ places).float()
        return torch.cat([*(without_direction(means[:, row], self.channels) for row in (0, 1)), totals[:, 1].log()], 1)


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.early = nn.Sequential(
            SymmetricBlock(_INPUT, _FINE, 4),
            SymmetricBlock(_FINE, _SMALL, 4),
            SymmetricBlock(_SMALL, _SMALL, 3),
            SymmetricBlock(_SMALL, _MEDIUM, 4),
        )
        self.middle = SymmetricBlock(_MEDIUM, _MEDIUM, 3)
        self.down = SymmetricBlock(_MEDIUM, _LARGE, 4)
        self.late = SymmetricBlock(_LARGE, _LARGE, 3)
        self.details, self.layout = SymmetricBlock(_MEDIUM, _ATTENDED, 1), SymmetricBlock(_LARGE, _LAST, 1)
        self.pool_details, self.pool_layout = Pooling(_ATTENDED), Pooling(_LAST)
        pooled = self.pool_details.width + self.pool_layout.width + 2
        self.hidden = nn.Sequential(
            nn.BatchNorm1d(pooled),
            nn.Linear(pooled, _HIDDEN),
            nn.BatchNorm1d(_HIDDEN),
            nn.SiLU(),
            nn.Linear(_HIDDEN, _HIDDEN),
            nn.BatchNorm1d(_HIDDEN),
            nn.SiLU(),
        )
        self.heads = nn.Linear(_HIDDEN, sum(HEADS.values()))

    def forward(self, planes: Tensor, pixel_mm: Tensor) -> Tensor:
        """From (n, 3, SIDE, SIDE) and (n,), to the outputs of all HEADS side by side."""
        inside, scale = planes[:, 2:].clamp(max=1), (pixel_mm / 0.15).log()
        planes = torch.cat([planes, inside * scale[:, None, None, None].to(planes.dtype)], 1)
        with torch.autocast("cpu", enabled=planes.dtype == torch.bfloat16):
            medium = self.early(planes.contiguous(memory_format=torch.channels_last))
            medium = medium + self.middle(medium)
            large = self.down(medium)
            large = large + self.late(large)
            pooled = [self.pool_details(self.details(medium), inside), self.pool_layout(self.layout(large), inside)]
        # The region's size, softened so that a few millimetres more round a small lesion matter little.
        size = (inside.float().sum((1, 2, 3)).sqrt() * pixel_mm + 10).log()
        return self.heads(self.hidden(torch.cat([*pooled, torch.stack([scale, size], 1)], 1)))


def by_head(outputs: Tensor) -> dict[str, Tensor]:
    return dict(zip(HEADS, outputs.split(list(HEADS.values()), -1), strict=True))
