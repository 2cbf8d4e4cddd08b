"""What the network is asked to get right. No real label takes part."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch
from sklearn.decomposition import PCA
from torch import Tensor, nn

from calcmap.core.arrays import Array
from encoder.bank import Bank
from encoder.network import HEADS, by_head
from encoder.subjects import DISTRIBUTIONS

WEIGHTS = {"teacher": 4.0, "other view": 0.5, "morphology": 1.0, "distribution": 0.4, "facts": 1.0, "steadiness": 10.0}
_TEMPERATURE = 0.15
_BASIS_SUBJECTS = 6000


@dataclass(frozen=True, eq=False)
class Targets:
    """A row for each subject of a bank, with NaN where nothing is known."""

    teacher: Tensor
    morphology: Tensor
    distribution: Tensor
    facts: Tensor

    @classmethod
    def of(cls, bank: Bank) -> Self:
        """Scales come from the first subjects alone, so that they stay as they are when the bank grows."""
        first = bank.tokens[:_BASIS_SUBJECTS].astype(np.float32)
        basis = PCA(HEADS["teacher"], svd_solver="full").fit(first[np.isfinite(first[:, 0])])
        # Half whitened, so that the few strongest directions do not take all the effort.
        scales = (basis.explained_variance_**0.5 * (basis.explained_variance_**0.5).mean()) ** 0.5
        teacher = (bank.tokens - basis.mean_) @ basis.components_.T / scales
        facts = (bank.facts - np.nanmean(bank.facts[:_BASIS_SUBJECTS], 0)) / np.nanstd(bank.facts[:_BASIS_SUBJECTS], 0)
        terms = map(_shares, np.split(bank.classes, [-len(DISTRIBUTIONS)], axis=1))
        return cls(*(torch.from_numpy(each).float() for each in (teacher, *terms, facts)))


def losses(outputs: Tensor, targets: Targets, subjects: Array) -> dict[str, Tensor]:
    """`outputs` is (n_subjects, 3, n_outputs), for each subject's three pictures."""
    heads = by_head(outputs)
    identity = nn.functional.normalize(heads["identity"], dim=-1)
    morphology, distribution = heads["classes"].tensor_split([-len(DISTRIBUTIONS)], -1)
    steady = (heads["teacher"], identity, morphology.softmax(-1), heads["facts"])
    return {
        "teacher": _squared_error(heads["teacher"], targets.teacher[subjects]),
        "other view": (_contrast(identity[:, 0], identity[:, 2]) + _contrast(identity[:, 1], identity[:, 2])) / 2,
        "morphology": _cross_entropy(morphology, targets.morphology[subjects]),
        "distribution": _cross_entropy(distribution, targets.distribution[subjects]),
        "facts": _squared_error(heads["facts"], targets.facts[subjects]),
        "steadiness": torch.stack([_unsteadiness(each) for each in steady]).mean(),
    }


def _shares(present: Array) -> Array:
    counts = present.sum(axis=1, keepdims=True)
    return np.asarray(present / np.where(counts > 0, counts, np.nan))


def _squared_error(found: Tensor, wanted: Tensor) -> Tensor:
    known = wanted[:, 0].isfinite()
    return (found[known] - wanted[known, None]).square().mean().nan_to_num()


def _cross_entropy(logits: Tensor, wanted: Tensor) -> Tensor:
    known = wanted[:, 0].isfinite()
    return -(logits[known].log_softmax(-1) * wanted[known, None]).sum(-1).mean().nan_to_num()


def _contrast(first: Tensor, second: Tensor) -> Tensor:
    """InfoNCE: each picture must pick its own lesion's other view out of the batch."""
    likeness, own = first @ second.T / _TEMPERATURE, torch.arange(len(first))
    return (nn.functional.cross_entropy(likeness, own) + nn.functional.cross_entropy(likeness.T, own)) / 2


def _unsteadiness(found: Tensor) -> Tensor:
    """How much two machines differ on one view, as a share of how much subjects differ."""
    return (found[:, 0] - found[:, 1]).square().mean() / (2 * found[:, :2].var(0).mean() + 1e-6)
