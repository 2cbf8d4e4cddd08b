"""The default measure: alike in appearance, and in what radiologists would record of them."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.learning.examples import ENOUGH_PATIENTS, Examples
from calcmap.core.learning.kernels import Kernel, ridge
from calcmap.core.progress import Progress, silent
from calcmap.core.similarity.protocol import UNTRAINED, LabelTrained, usual_distance

_SHARPNESS = 1.5
# Outcomes are fitted loosely. Fitted closely, the count of malignant neighbours would only echo the model.
_PENALTIES = {"terms": 0.5, "assessments": 0.5, "outcomes": 3.0}
_BATCH = 4096


@dataclass(frozen=True, eq=False)
class Learned(LabelTrained):
    """Two parts of equal weight: the labels that a kernel regression expects of the case, and how it looks."""

    title: ClassVar[str] = "CalcMap (learned)"
    kernel: Kernel
    to_labels: Array
    label_unit: float
    unit: float
    sentence: str

    @classmethod
    def fit(cls, examples: Examples, progress: Progress = silent) -> Self:
        kernel = Kernel.fit(examples, _SHARPNESS)
        against_anchors, basis = kernel(examples.features), kernel.basis()
        taught, columns = [], [np.zeros((len(kernel.anchors), 0))]
        for name, targets in _targets(examples).items():
            known = ~np.isnan(targets).any(axis=1)
            if len(np.unique(examples.patients[known])) >= ENOUGH_PATIENTS and np.ptp(targets[known], axis=0).any():
                columns.append(basis @ ridge(against_anchors[known] @ basis, targets[known], _PENALTIES[name])[0])
                taught.append(name)
        to_labels = np.hstack(columns).astype(np.float32)

        labels, looks = _parts(kernel, to_labels, examples.features)
        label_unit = usual_distance(labels) / usual_distance(looks)
        learned = f"Learned from what is recorded of {examples.patient_count:,} patients here: {', '.join(taught)}."
        sentence = learned if taught else UNTRAINED
        return cls(kernel, to_labels, label_unit, usual_distance(np.hstack([labels / label_unit, looks])), sentence)

    def transform(self, features: Array) -> Array:
        batches = np.array_split(features, len(features) // _BATCH + 1)
        parts = (_parts(self.kernel, self.to_labels, batch) for batch in batches)
        return np.concatenate([np.hstack([labels / self.label_unit, looks]) / self.unit for labels, looks in parts])


def _parts(kernel: Kernel, to_labels: Array, features: Array) -> tuple[Array, Array]:
    """The expected labels and the looks, each as its departure from the library's average case.

    Both count more by their direction than by their length. Or a case near the average would be near every query,
    and a new patient, of whom a regression always expects less than of those it has seen, would meet only such cases.
    """
    looks = kernel.appearance(features)
    return _evened(kernel.of_appearance(looks) @ to_labels, 0.5), _evened(looks, 1)


def _evened(points: Array, share: float) -> Array:
    """Lengths drawn towards 1: wholly at a share of 1."""
    return np.asarray(points / (np.einsum("ij,ij->i", points, points)[:, None] + 1e-6) ** (share / 2))


def _targets(examples: Examples) -> dict[str, Array]:
    """What a reader recorded, weighted by how much a difference in it should count."""
    commonest = np.argsort(-examples.terms.sum(axis=0), kind="stable")[:24]
    return {
        "terms": np.where(examples.described[:, None], examples.terms[:, commonest], np.nan),
        "assessments": 0.9 * examples.suspicion[:, None],
        "outcomes": np.column_stack([2 * examples.malignant, examples.biopsied]),
    }
