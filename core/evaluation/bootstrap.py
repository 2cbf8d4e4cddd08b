"""Statistics with 95% intervals, from a bootstrap over patients."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.report import Figure

_ROUNDS = 500


@dataclass(frozen=True, eq=False)
class Bootstrap:
    """Each statistic is an array: its value on the cases as they are, then on every resample."""

    weights: Array  # how often each resample holds each case

    @classmethod
    def over(cls, patients: Array) -> Self:
        distinct, numbers = np.unique(patients, return_inverse=True)
        count = max(len(distinct), 1)
        draws = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), _ROUNDS)
        return cls(np.vstack([np.ones(count), draws])[:, numbers])

    def __getitem__(self, cases: Array) -> "Bootstrap":
        return Bootstrap(self.weights[:, cases])

    def mean(self, values: Array) -> Array:
        """NaN values are left out."""
        return ratio(self.weights @ np.nan_to_num(values), self.weights @ ~np.isnan(values))

    def ranked_counts(self, truth: Array, scores: Array) -> tuple[Array, Array]:
        """The true and the false positives down to each distinct score, starting from none."""
        order = np.argsort(-scores, kind="stable")
        ends = np.flatnonzero(np.diff(scores[order], append=-np.inf))
        true, false = (
            np.cumsum(self.weights[:, order] * kind[order], axis=1)[:, ends] for kind in (truth == 1, truth == 0)
        )
        return np.pad(true, ((0, 0), (1, 0))), np.pad(false, ((0, 0), (1, 0)))

    def auc(self, truth: Array, scores: Array) -> Array:
        true, false = self.ranked_counts(truth, scores)
        return ratio((np.diff(false) * (true[:, 1:] + true[:, :-1]) / 2).sum(axis=1), true[:, -1] * false[:, -1])

    def average_precision(self, truth: Array, scores: Array) -> Array:
        true, false = self.ranked_counts(truth, scores)
        precision = np.nan_to_num(ratio(true, true + false))[:, 1:]
        return ratio((np.diff(true) * precision).sum(axis=1), true[:, -1])

    def f_measure(self, truth: Array, chosen: Array) -> Array:
        return ratio(2 * self.weights @ (truth * chosen), self.weights @ (truth * 1.0 + chosen))


def ratio(above: Array, below: Array) -> Array:
    return np.asarray(np.divide(above, below, out=np.full(np.shape(above), np.nan), where=below != 0))


def mean_of(statistics: list[Array]) -> Array:
    """Such as over terms. One that a resample lacks is left out of that resample."""
    stacked = np.reshape(statistics, (-1, _ROUNDS + 1))
    return ratio(np.nansum(stacked, axis=0), np.isfinite(stacked).sum(axis=0))


def figure(statistic: Array, interval: bool = True) -> Figure:
    resampled = statistic[1:][np.isfinite(statistic[1:])]
    ends = np.percentile(resampled, [2.5, 97.5]).tolist() if interval and len(resampled) else []
    return Figure(float(statistic[0]), *ends)


def band(figures: list[Figure]) -> tuple[Array, Array]:
    return np.array([f.low for f in figures]), np.array([f.high for f in figures])
