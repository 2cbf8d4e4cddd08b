"""The measures that Wei et al. compare theirs with: Euclidean distance, DANN and two-stage Ncut."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.features.catalogue import PAPER_COLUMNS
from calcmap.core.features.matrix import Features
from calcmap.core.features.scaler import Scaler
from calcmap.core.learning.examples import Examples
from calcmap.core.learning.kernels import squared_distances
from calcmap.core.progress import Progress, silent
from calcmap.core.similarity.protocol import Measure, usual_distance

DANN_NEIGHBOURS, DANN_EPSILON, DANN_ROUNDS = 40, 1.0, 2
NCUT_NEIGHBOURS = 20


@dataclass(frozen=True, eq=False)
class Euclidean(Measure):
    title: ClassVar[str] = "Euclidean distance"
    scaler: Scaler
    unit: float

    @property
    def training(self) -> str:
        return "Plain distance between Wei et al.’s 18 features. No label plays a part."

    @classmethod
    def fit(cls, examples: Examples, progress: Progress = silent) -> Self:
        scaler = Scaler.fit(examples.features, PAPER_COLUMNS)
        return cls(scaler, usual_distance(scaler.unit(examples.features)))

    def transform(self, features: Features, folds: Array) -> Array:
        return self.scaler.unit(features) / self.unit


def _nearest(offsets: Array, count: int) -> Array:
    squares = np.einsum("ij,ij->i", offsets, offsets)
    return np.argpartition(squares, count)[:count] if count < len(squares) else np.arange(len(squares))


class Dann(Euclidean):
    title: ClassVar[str] = "DANN"

    @property
    def training(self) -> str:
        return f"Wei et al.’s 18 features, stretched to part the outcomes of the {DANN_NEIGHBOURS} nearest cases."

    def adapted(self, offsets: Array, malignant: Array, folds: Array) -> Array:
        stretched = offsets.copy()
        for fold in np.unique(folds):
            known = ~np.isnan(malignant) & (folds != fold)
            if np.count_nonzero(known) >= DANN_NEIGHBOURS:
                stretched[folds == fold] = offsets[folds == fold] @ _dann_stretch(offsets[known], malignant[known])
        return stretched


def _dann_stretch(offsets: Array, outcomes: Array) -> Array:
    """The symmetric root of the metric, which keeps the offsets of all folds in one frame."""
    root = np.eye(offsets.shape[1], dtype=np.float32)
    for _ in range(DANN_ROUNDS):
        near = _nearest(offsets @ root, DANN_NEIGHBOURS)
        sizes, directions = np.linalg.eigh(dann_metric(offsets[near].astype(float), outcomes[near]))
        root = ((directions * np.sqrt(sizes)) @ directions.T).astype(np.float32)
    # The metric has no unit of its own, so the neighbourhood keeps its Euclidean size.
    return np.asarray(root * np.linalg.norm(offsets[near]) / max(float(np.linalg.norm(offsets[near] @ root)), 1e-12))


def dann_metric(points: Array, classes: Array) -> Array:
    """Equation 9, with its misprint mended. W gets a ridge, as 40 cases cannot fix 18 dimensions."""
    identity = np.eye(points.shape[1])
    within, between = np.zeros_like(identity), np.zeros_like(identity)
    for kind in np.unique(classes):
        members = points[classes == kind]
        centred, apart = members - members.mean(axis=0), members.mean(axis=0) - points.mean(axis=0)
        within += centred.T @ centred / len(points)
        between += np.outer(apart, apart) * len(members) / len(points)
    inverse = np.linalg.inv(within + (np.trace(within) / len(identity) + 1e-12) * identity)
    return np.asarray(inverse @ between @ inverse + DANN_EPSILON * inverse)


class Ncut(Euclidean):
    title: ClassVar[str] = "Two-stage Ncut"

    @property
    def training(self) -> str:
        return f"The {NCUT_NEIGHBOURS} nearest by Wei et al.’s features, cut in two; the query’s part comes first."

    def adapted(self, offsets: Array, malignant: Array, folds: Array) -> Array:
        near = _nearest(offsets, NCUT_NEIGHBOURS)
        nodes = np.vstack([np.zeros(offsets.shape[1]), offsets[near]]).astype(float) * self.unit
        sides = normalised_cut(np.exp(-squared_distances(nodes, nodes)))
        together = near[sides[1:] == sides[0]]
        # One more coordinate lifts every other case just beyond the query's part.
        lift = np.full(len(offsets), np.linalg.norm(offsets[together], axis=1).max(initial=0), np.float32)
        lift[together] = 0
        return np.column_stack([offsets, lift])


def normalised_cut(affinity: Array) -> Array:
    """The side of each node, at the best split along the second eigenvector (Shi and Malik)."""
    if len(affinity) < 3:
        return np.zeros(len(affinity), bool)
    degrees = affinity.sum(axis=1)
    vector = np.linalg.eigh(affinity / np.sqrt(np.outer(degrees, degrees)))[1][:, -2] / np.sqrt(degrees)
    splits = [vector > level + 1e-9 for level in np.sort(vector) if level + 1e-9 < vector.max()]

    def cost(side: Array) -> float:
        return float(affinity[side][:, ~side].sum() * (1 / degrees[side].sum() + 1 / degrees[~side].sum()))

    return min(splits, key=cost, default=np.zeros(len(affinity), bool))
