"""What every similarity measure offers."""

from typing import ClassVar, Protocol, Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.features.matrix import Features
from calcmap.core.learning.examples import Examples
from calcmap.core.learning.kernels import squared_distances
from calcmap.core.progress import Progress, silent

UNTRAINED = "Plain distance between features: the library has too few labels to learn from."


class Measure(Protocol):
    """Cases are points. So a copy of a case is always its nearest, and the map has true distances to draw."""

    title: ClassVar[str]

    @property
    def training(self) -> str:
        """One sentence on what it was trained on."""

    @classmethod
    def fit(cls, examples: Examples, progress: Progress = silent) -> Self: ...

    def transform(self, features: Features, folds: Array) -> Array:
        """(n_cases, n_dimensions). No outcome in a case's fold moves it. Two unrelated cases lie about 1 apart."""

    def adapted(self, offsets: Array, malignant: Array, folds: Array) -> Array:
        """The cases' offsets from the query, for a measure that adapts to the query's neighbourhood.

        The length of each is then its distance. A case's offset may follow the outcomes (NaN: unknown) of other folds.
        """
        return offsets


class LabelTrained(Measure):
    """What it could learn from depends on the library, so its sentence is written as it is fitted."""

    sentence: str

    @property
    def training(self) -> str:
        return self.sentence


def usual_distance(points: Array) -> float:
    """The median distance between two points, or 1 where there is none."""
    sample = points[:: max(1, len(points) // 300)].astype(float)
    squares = squared_distances(sample, sample)[np.triu_indices(len(sample), 1)]
    return float(np.sqrt(np.median(squares))) if len(squares) and np.median(squares) > 1e-9 else 1.0


def similarity_of(distance: Array) -> Array:
    """On Wei et al.'s scale: 10 for a copy, and 5 for two unrelated cases."""
    return np.asarray(10 / (1 + np.square(distance)))
