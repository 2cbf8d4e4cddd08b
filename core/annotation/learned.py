"""The default term model: a kernel regression from CalcMap's features to each term."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.features.description import Description
from calcmap.core.learning.examples import Examples
from calcmap.core.learning.kernels import Kernel, ridge
from calcmap.core.progress import Progress, silent

_SHARPNESS, _PENALTY = 0.7, 1.5


@dataclass(frozen=True, eq=False)
class LearnedTerms:
    title: ClassVar[str] = "CalcMap (learned)"
    vocabulary: tuple[str, ...]
    kernel: Kernel
    weights: Array
    base_rates: Array

    @classmethod
    def fit(cls, examples: Examples, progress: Progress = silent) -> Self:
        described = examples[examples.described]
        kernel = Kernel.fit(described, _SHARPNESS)
        if not len(described):
            return cls((), kernel, np.zeros((0, 0)), np.zeros(0))
        basis = kernel.basis()
        weights, base_rates = ridge(kernel(described.features) @ basis, described.terms, _PENALTY)
        return cls(described.vocabulary, kernel, basis @ weights, base_rates)

    def predict(self, description: Description) -> Array:
        expected = self.kernel(description.features)[0] @ self.weights + self.base_rates
        # Rounded off, not cut, at 0 and 1, so that unlikely terms keep their order.
        return np.asarray((np.logaddexp(0, 40 * expected) - np.logaddexp(0, 40 * (expected - 1))) / 40)
