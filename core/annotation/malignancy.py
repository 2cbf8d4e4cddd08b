"""A calibrated estimate of malignancy within one library's case mix, with its interval."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit

from calcmap.core.arrays import Array
from calcmap.core.features.matrix import Features
from calcmap.core.learning.examples import ENOUGH_PATIENTS, Examples, once_each
from calcmap.core.learning.kernels import Kernel, squared_distances
from calcmap.core.progress import Progress, silent

_SHARPNESS, _PENALTY, _RANK = 0.8, 0.4, 256
_Z_95 = 1.96


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


@dataclass(frozen=True, eq=False)
class MalignancyModel:
    """Kernel logistic regression, rescaled on patients whom it did not see."""

    kernel: Kernel
    basis: Array
    weights: Array  # empty where there are too few outcomes
    covariance: Array
    familiar_within: float

    @classmethod
    def fit(cls, examples: Examples, progress: Progress = silent) -> Self:
        known = examples[~np.isnan(examples.malignant)]
        kernel = Kernel.fit(known, _SHARPNESS)
        if min(len(np.unique(known.patients[known.malignant == outcome])) for outcome in (0, 1)) < ENOUGH_PATIENTS:
            return cls(kernel, np.zeros(0), np.zeros(0), np.zeros(0), _familiar_within(kernel, known))
        basis = kernel.basis()[:, -_RANK:]
        inputs, outcomes = _with_constant(kernel(known.features) @ basis), known.malignant
        each_once = once_each(known.patients)
        # A patient's further views teach something, though less than further patients. They narrow no interval.
        importance = np.sqrt(each_once)
        weights = logistic_fit(inputs, outcomes, importance, _PENALTY)[0]
        covariance = logistic_fit(inputs, outcomes, each_once, _PENALTY)[1]

        held_out = np.zeros(len(known))
        for seen, unseen in known.splits(5):
            fitted, _ = logistic_fit(inputs[seen], outcomes[seen], importance[seen], _PENALTY)
            held_out[unseen] = inputs[unseen] @ fitted
        (slope, shift), _ = logistic_fit(_with_constant(held_out[:, None]), outcomes, each_once, 0.5)
        if slope <= 0:  # it knows nothing of unseen patients, so only the base rate is left
            slope, shift = 0.0, logistic_fit(np.ones((len(known), 1)), outcomes, each_once, 0)[0][0]
        weights *= slope
        weights[-1] += shift
        return cls(kernel, basis, weights, covariance * max(slope, 1) ** 2, _familiar_within(kernel, known))

    @property
    def trained(self) -> bool:
        return bool(len(self.weights))

    def is_familiar(self, features: Features) -> bool:
        """Whether some case lies about as near to each view as the library's cases lie to each other."""
        nearest = squared_distances(self.kernel.appearance(features), self.kernel.anchors)
        return bool(np.sqrt(nearest.min(axis=1, initial=np.inf)).mean() <= self.familiar_within)

    def estimate(self, features: Features) -> Estimate:
        """From one row of features for each view of a lesion."""
        inputs = _with_constant(self.kernel(features) @ self.basis).mean(axis=0)
        log_odds, error = inputs @ self.weights, _Z_95 * np.sqrt(inputs @ self.covariance @ inputs)
        return Estimate(*(float(expit(log_odds + side * error)) for side in (0, -1, 1)))


def _familiar_within(kernel: Kernel, examples: Examples) -> float:
    sample = examples.sample(len(kernel.anchors))
    if sample.patient_count < 2:
        return np.inf
    squares = squared_distances(kernel.anchors, kernel.anchors)
    squares[sample.patients[:, None] == sample.patients] = np.inf
    return float(1.15 * np.sqrt(np.percentile(squares.min(axis=1), 99)))


def _with_constant(inputs: Array) -> Array:
    return np.column_stack([inputs, np.ones(len(inputs))])


def logistic_fit(inputs: Array, outcomes: Array, importance: Array, penalty: float) -> tuple[Array, Array]:
    """Weights and their covariance, by Newton's method. The last input is the constant, and is left free."""
    prior = np.diag([penalty] * (inputs.shape[1] - 1) + [1e-3])
    weights = np.zeros(inputs.shape[1])
    for _ in range(30):
        expected = expit(inputs @ weights)
        curvature = (inputs.T * (importance * expected * (1 - expected))) @ inputs + prior
        step = np.linalg.solve(curvature, inputs.T @ (importance * (outcomes - expected)) - prior @ weights)
        weights += step
        if np.abs(step).max() < 1e-6:
            break
    return weights, np.linalg.inv(curvature)
