"""Gaussian kernels against a bounded set of anchors, so that no model grows with the square of a library."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.features.appearance import Appearance
from calcmap.core.features.catalogue import OWN_COLUMNS
from calcmap.core.features.matrix import Features
from calcmap.core.learning.examples import FOLDS, Examples

_ANCHORS = 400


def squared_distances(a: Array, b: Array) -> Array:
    squares = a @ (-2 * b.T)
    squares += np.einsum("ij,ij->i", a, a)[:, None]
    squares += np.einsum("ij,ij->i", b, b)
    return np.asarray(np.maximum(squares, 0, out=squares))


def gaussian_kernel(a: Array, b: Array, gamma: float) -> Array:
    exponents = squared_distances(a, b)
    exponents *= -gamma
    return np.asarray(np.exp(exponents, out=exponents))


@dataclass(frozen=True, eq=False)
class Kernel:
    """A case's appearance, compared with that of up to 400 of the library's."""

    appearance: Appearance
    anchors: Array
    gamma: float

    @classmethod
    def fit(cls, examples: Examples, sharpness: float) -> Self:
        appearance = Appearance.fit(examples.features)
        return cls(appearance, appearance(examples.sample(_ANCHORS).features), sharpness / len(OWN_COLUMNS))

    def __call__(self, features: Features) -> Array:
        return self.of_appearance(self.appearance(features))

    def of_appearance(self, points: Array) -> Array:
        return gaussian_kernel(points, self.anchors, self.gamma)

    def basis(self) -> Array:
        """Times this, kernel rows are coordinates in which a linear model is a kernel model (Nyström)."""
        anchors = self.anchors.astype(float)
        sizes, directions = np.linalg.eigh(gaussian_kernel(anchors, anchors, self.gamma))
        kept = sizes > 1e-3
        return np.asarray(directions[:, kept] / np.sqrt(sizes[kept]))


def ridge(inputs: Array, targets: Array, penalty: float) -> tuple[Array, Array]:
    """Weights, and the targets' mean, to which a case unlike all others falls back."""
    mean = targets.mean(axis=0)
    gram = inputs.T @ inputs + penalty * np.eye(inputs.shape[1])
    return np.linalg.solve(gram, inputs.T @ (targets - mean)), mean


def ridge_without_each_fold(inputs: Array, targets: Array, folds: Array, penalty: float) -> Array:
    """(FOLDS, n_inputs, n_targets): the weights of `ridge` on all cases but those of each fold."""
    gram, weights = inputs.T @ inputs + penalty * np.eye(inputs.shape[1]), []
    for fold in range(FOLDS):
        out, seen = inputs[folds == fold], folds != fold
        centred = targets[seen] - targets[seen].sum(axis=0) / max(seen.sum(), 1)
        weights.append(np.linalg.solve(gram - out.T @ out, inputs[seen].T @ centred))
    return np.array(weights)
