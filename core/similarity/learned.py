"""The default measure: alike in appearance, and in what radiologists would record of them."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.features.matrix import Features
from calcmap.core.learning.examples import ENOUGH_PATIENTS, FOLDS, Examples
from calcmap.core.learning.kernels import Kernel, ridge_without_each_fold
from calcmap.core.progress import Progress, silent
from calcmap.core.similarity.protocol import UNTRAINED, LabelTrained, usual_distance

_SHARPNESS = 1.5
# Outcomes are fitted loosely. Fitted closely, the count of malignant neighbours would only echo the model.
_PENALTIES = {"terms": 0.5, "assessments": 0.5, "outcomes": 3.0}
_LABEL_WEIGHT = 0.6  # beside the appearance's 1; with more, high counts overstate their case
_BATCH = 4096


@dataclass(frozen=True, eq=False)
class Learned(LabelTrained):
    """Two parts: the labels that a kernel regression expects of the case, and how it looks.

    A regression expects of a case what it was told of that case. So there is one for each fold of patients,
    trained without that fold, and it alone places the fold's cases.
    """

    title: ClassVar[str] = "CalcMap (learned)"

    kernel: Kernel
    to_labels: Array  # (FOLDS, n_anchors, n_labels)
    label_units: Array  # (FOLDS,)
    units: Array  # (FOLDS,)
    sentence: str

    @classmethod
    def fit(cls, examples: Examples, progress: Progress = silent) -> Self:
        kernel = Kernel.fit(examples, _SHARPNESS)
        looks, basis = kernel.appearance(examples.features), kernel.basis()
        against_anchors = kernel.of_appearance(looks)
        inputs, taught, columns = against_anchors @ basis, [], [np.zeros((FOLDS, len(kernel.anchors), 0))]
        for name, targets in _targets(examples).items():
            known = ~np.isnan(targets).any(axis=1)
            if len(np.unique(examples.patients[known])) >= ENOUGH_PATIENTS and np.ptp(targets[known], axis=0).any():
                weights = ridge_without_each_fold(
                    inputs[known], targets[known], examples.folds[known], _PENALTIES[name]
                )
                columns.append(basis @ weights)
                taught.append(name)
        to_labels, looks = np.concatenate(columns, axis=2).astype(np.float32), _evened(looks, 1)
        expected = [_evened(against_anchors @ weights, 0.5) for weights in to_labels]
        label_units = np.array([usual_distance(each) for each in expected]) / (_LABEL_WEIGHT * usual_distance(looks))
        units = [usual_distance(np.hstack([e / unit, looks])) for e, unit in zip(expected, label_units, strict=True)]
        learned = f"Learned from what is recorded of {examples.patient_count:,} patients here: {', '.join(taught)}."
        scales = label_units.astype(np.float32), np.array(units, np.float32)
        return cls(kernel, to_labels, *scales, learned if taught else UNTRAINED)

    def transform(self, features: Features, folds: Array) -> Array:
        label_count = self.to_labels.shape[2]
        points = np.empty((len(features), label_count + self.kernel.anchors.shape[1]), np.float32)
        for start in range(0, len(features), _BATCH):
            part, own_folds = slice(start, start + _BATCH), folds[start : start + _BATCH]
            looks = self.kernel.appearance(features[part])
            against_anchors, labels = self.kernel.of_appearance(looks), np.empty((len(looks), label_count), np.float32)
            for fold in np.unique(own_folds):
                labels[own_folds == fold] = against_anchors[own_folds == fold] @ self.to_labels[fold]
            both = _evened(labels, 0.5) / self.label_units[own_folds, None], _evened(looks, 1)
            points[part] = np.hstack(both) / self.units[own_folds, None]
        return points


def _evened(points: Array, share: float) -> Array:
    """Lengths drawn towards 1: wholly at a share of 1.

    Labels and looks are departures from the library's average case, and count more by their direction than by
    their length. Otherwise a case near the average would be near every query.
    """
    return np.asarray(points / (np.einsum("ij,ij->i", points, points)[:, None] + 1e-6) ** (share / 2))


def _targets(examples: Examples) -> dict[str, Array]:
    """What a reader recorded, weighted by how much a difference in it should count."""
    commonest = np.argsort(-examples.terms.sum(axis=0), kind="stable")[:24]
    return {
        "terms": np.where(examples.described[:, None], examples.terms[:, commonest], np.nan),
        "assessments": 0.9 * examples.suspicion[:, None],
        "outcomes": np.column_stack([2 * examples.malignant, examples.biopsied]),
    }
