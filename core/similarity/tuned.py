"""CalcMap's own measure, fitted to readers' scores. It starts out useful, so it needs fewer pairs than the SVR."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.features.catalogue import FEATURES
from calcmap.core.features.matrix import Features
from calcmap.core.features.scaler import Scaler
from calcmap.core.learning.examples import Examples
from calcmap.core.progress import Progress, silent
from calcmap.core.similarity.learned import Learned
from calcmap.core.similarity.pairs import FEWEST_PAIRS, ScoredPairs, reader_pairs
from calcmap.core.similarity.protocol import Measure, usual_distance

# The parameters: the score of a copy, that of the least alike pair, the starting measure's weight, each feature's.
_START = np.array([10.0, 0.0, 1.0, *np.zeros(len(FEATURES))])
_REGULARISATION = np.array([0.3, 0.3, 0.3, *np.full(len(FEATURES), 3.0)])
_SPARSITY = 40.0  # the price of each feature's weight, as a reader attends to a few things


def gaps(start: Array, standard: Array, rows: Array) -> Array:
    """For each pair, its squared distance under the starting measure, then along each feature."""
    first, second = rows.T
    return np.column_stack(
        [np.square(start[first] - start[second]).sum(axis=1), np.square(standard[first] - standard[second]) / 2]
    )


def predicted(parameters: Array, gaps: Array) -> Array:
    top, bottom = parameters[:2]
    return np.asarray(bottom + (top - bottom) / (1 + gaps @ parameters[2:]))


def slopes(parameters: Array, gaps: Array) -> Array:
    """How each pair's predicted score moves with each parameter."""
    nearness = 1 / (1 + gaps @ parameters[2:])
    return np.column_stack([nearness, 1 - nearness, -(parameters[0] - parameters[1]) * nearness[:, None] ** 2 * gaps])


def fit_parameters(gaps: Array, scores: Array) -> Array:
    """Least squares, held near the starting measure. With `gaps` of one column, that measure is only rescaled."""
    from scipy.optimize import minimize  # slow to import, and a search does not need it

    start, regularisation = _START[: gaps.shape[1] + 2], _REGULARISATION[: gaps.shape[1] + 2]

    def loss(parameters: Array) -> tuple[float, Array]:
        errors, drift = predicted(parameters, gaps) - scores, parameters - start
        sparsity = _SPARSITY * (np.arange(len(start)) > 2)
        value = errors @ errors + regularisation @ drift**2 + sparsity @ parameters
        return value, 2 * (errors @ slopes(parameters, gaps) + regularisation * drift) + sparsity

    bounds = [(0, 15), (-10, 10), (0.01, None), *[(0, None)] * (len(start) - 3)]
    return np.asarray(minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": 300}).x)


def most_informative(parameters: Array, scored: Array, candidates: Array, count: int) -> list[int]:
    """The candidates (rows of gaps) whose scores would most narrow the predictions for all of them, in turn."""
    known, offered = slopes(parameters, scored), slopes(parameters, candidates)
    uncertainty = np.linalg.inv(known.T @ known + np.diag(_REGULARISATION))
    relevance = offered.T @ offered
    chosen: list[int] = []
    for _ in range(min(count, len(candidates))):
        effect = offered @ uncertainty
        doubt = 1 + np.einsum("ij,ij->i", effect, offered)
        gain = np.einsum("ij,ij->i", effect @ relevance, effect) / doubt
        gain[chosen] = -1
        chosen.append(best := int(gain.argmax()))
        uncertainty -= np.outer(effect[best], effect[best]) / doubt[best]
    return chosen


@dataclass(frozen=True, eq=False)
class ReadersTuned(Measure):
    title: ClassVar[str] = "This site’s readers (tuned)"
    start: Learned
    scaler: Scaler
    parameters: Array
    unit: float
    pair_count: int

    @property
    def training(self) -> str:
        if not self.pair_count:
            return f"Too few of the readers’ pairs are left, so this is CalcMap’s own measure. {self.start.training}"
        return f"CalcMap’s own measure, reweighted to fit this site’s readers’ scores of {self.pair_count} pairs."

    @classmethod
    def fit(cls, examples: Examples, progress: Progress = silent) -> Self:
        return cls.fit_scores(examples, reader_pairs(examples))

    @classmethod
    def fit_scores(cls, examples: Examples, pairs: ScoredPairs) -> Self:
        start, scaler = Learned.fit(examples), Scaler.fit(examples.features, np.arange(len(FEATURES)))
        model = cls(start, scaler, _START, 1.0, 0)
        if len(pairs) < FEWEST_PAIRS:
            return model
        parameters = fit_parameters(model.gaps(examples, pairs.rows), pairs.scores)
        unit = usual_distance(cls(start, scaler, parameters, 1.0, 0).transform(examples.features, examples.folds))
        return cls(start, scaler, parameters, unit, len(pairs))

    def gaps(self, examples: Examples, rows: Array) -> Array:
        return gaps(
            self.start.transform(examples.features, examples.folds), self.scaler.standard(examples.features), rows
        )

    def transform(self, features: Features, folds: Array) -> Array:
        roots = (np.sqrt(self.parameters[2:]) / self.unit).astype(np.float32)
        along = (self.scaler.standard(features) * roots[1:] * np.float32(0.5**0.5))[:, roots[1:] > 0]
        return np.hstack([self.start.transform(features, folds) * roots[0], along])
