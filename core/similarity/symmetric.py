"""Wei et al.'s symmetric support vector regression, and the choice of its features and parameters."""

from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.learning.examples import Examples
from calcmap.core.learning.kernels import gaussian_kernel
from calcmap.core.progress import Progress, in_parallel, silent
from calcmap.core.similarity.pairs import ScoredPairs, with_identities

_GAMMAS, _COSTS = (0.1, 0.5, 2.0), (1.0, 10.0, 100.0)
_FEWEST_FEATURES = 6


@dataclass(frozen=True)
class SvrParameters:
    columns: tuple[int, ...]
    gamma: float = 0.5
    cost: float = 100.0
    epsilon: float = 1.0


@dataclass(frozen=True, eq=False)
class SymmetricSvr:
    """The kernel of a pair factors, so f(u, v) = k(u)' G k(v) + b, with k against the training cases."""

    settings: SvrParameters
    anchors: Array
    duals: Array  # G
    intercept: float

    @classmethod
    def fit(cls, points: Array, pairs: ScoredPairs, settings: SvrParameters) -> Self:
        from sklearn.svm import SVR  # slow to import, and a search does not need it

        used, numbers = np.unique(pairs.rows, return_inverse=True)
        u, v = numbers.reshape(-1, 2).T
        anchors = points[used][:, list(settings.columns)].astype(float)
        k = gaussian_kernel(anchors, anchors, settings.gamma)
        # Equation 7: both orders of a pair share one coefficient, so their kernels are added and it is fitted once.
        from_u, from_v = k[u], k[v]
        both_orders = from_u[:, u] * from_v[:, v] + from_u[:, v] * from_v[:, u]
        svr = SVR(kernel="precomputed", C=settings.cost, epsilon=settings.epsilon).fit(both_orders, pairs.scores)
        duals = np.zeros_like(k)
        np.add.at(duals, (u[svr.support_], v[svr.support_]), svr.dual_coef_[0])
        return cls(settings, anchors, duals + duals.T, float(svr.intercept_[0]))

    def kernel(self, points: Array) -> Array:
        return gaussian_kernel(points[:, list(self.settings.columns)].astype(float), self.anchors, self.settings.gamma)

    def predict(self, first: Array, second: Array) -> Array:
        return np.asarray(np.einsum("ij,ij->i", self.kernel(first) @ self.duals, self.kernel(second)) + self.intercept)

    def errors(self, points: Array, pairs: ScoredPairs) -> Array:
        predicted = self.predict(points[pairs.rows[:, 0]], points[pairs.rows[:, 1]])
        return np.asarray(np.square(predicted - pairs.scores))

    def embedding(self, most: int = 32) -> Array:
        """Times this, kernel rows are points whose squared distance is f(u, u) + f(v, v) - 2 f(u, v).

        The raw score makes hubs of cases with common terms; this distance cannot. The directions in which
        it would be negative are dropped.
        """
        sizes, directions = np.linalg.eigh(gaussian_kernel(self.anchors, self.anchors, self.settings.gamma))
        sizes, directions = sizes[sizes > 1e-8], directions[:, sizes > 1e-8]
        root = directions * np.sqrt(sizes)
        strengths, axes = np.linalg.eigh(root.T @ self.duals @ root)
        return np.asarray(directions / np.sqrt(sizes) @ (axes * np.sqrt(np.maximum(strengths, 0)))[:, -most:])


def unseen_case_error(points: Array, pairs: ScoredPairs, examples: Examples, settings: SvrParameters) -> float:
    """The mean squared error on pairs that hold a case of a patient whom the model never saw."""
    errors = []
    for seen, _ in examples.splits(3):
        training = pairs.among(seen)
        if training.any():
            model = SymmetricSvr.fit(points, with_identities(pairs[training], examples), settings)
            errors.append(model.errors(points, pairs[~training]))
    return float(np.concatenate(errors).mean()) if errors else np.inf


def choose_settings(
    points: Array, pairs: ScoredPairs, examples: Examples, progress: Progress = silent
) -> SvrParameters:
    """A grid of gamma and C, then sequential backward selection for as long as the error falls."""
    every = tuple(range(points.shape[1]))

    def best_of(candidates: list[SvrParameters], activity: str) -> tuple[float, SvrParameters]:
        errors = []
        for error in in_parallel(lambda s: unseen_case_error(points, pairs, examples, s), candidates):
            errors.append(error)
            progress(activity, len(errors), len(candidates))
        return min(errors), candidates[int(np.argmin(errors))]

    error, settings = best_of(
        [SvrParameters(every, g, c) for g, c in product(_GAMMAS, _COSTS)], "Choosing SVR parameters"
    )
    while len(settings.columns) > _FEWEST_FEATURES:
        fewer = [replace(settings, columns=tuple(c for c in settings.columns if c != out)) for out in settings.columns]
        next_error, next_settings = best_of(fewer, f"Selecting among {len(fewer)} features")
        if next_error >= error:
            break
        error, settings = next_error, next_settings
    return settings


def leave_one_out_errors(points: Array, pairs: ScoredPairs, examples: Examples, settings: SvrParameters) -> Array:
    """The squared error of each pair under a model fitted on all the others: the paper's figure."""

    def error(index: int) -> float:
        left_out = np.arange(len(pairs)) == index
        model = SymmetricSvr.fit(points, with_identities(pairs[~left_out], examples), settings)
        return float(model.errors(points, pairs[left_out])[0])

    return np.array(list(in_parallel(error, range(len(pairs)))))
