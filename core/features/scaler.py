"""Features on one scale, learned from a library in a way that no outlier can flatten."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.features.catalogue import FEATURES
from calcmap.core.features.matrix import Features

_SKEWED = np.array([feature.skewed for feature in FEATURES])
_LIMIT = 4.0


def _unskewed(features: Features, columns: Array) -> Array:
    chosen = np.array(features.measurements[:, columns], np.float32)
    chosen[:, _SKEWED[columns]] = np.log(chosen[:, _SKEWED[columns]] + 0.05)
    return chosen


@dataclass(frozen=True, eq=False)
class Scaler:
    columns: Array
    centre: Array
    spread: Array

    @classmethod
    def fit(cls, features: Features, columns: Array) -> Self:
        values = np.sort(_unskewed(features, columns), axis=0)
        if not len(values):
            return cls(columns, np.zeros(len(columns), np.float32), np.ones(len(columns), np.float32))
        trimmed = max(len(values) // 50, 1) if len(values) > 4 else 0
        inner = np.clip(values, values[trimmed], values[-1 - trimmed])
        return cls(columns, inner.mean(axis=0), np.maximum(inner.std(axis=0), 0.005))

    def standard(self, features: Features) -> Array:
        """In SDs from the library's mean, with far values drawn in smoothly so that their order survives."""
        return np.asarray(_LIMIT * np.tanh((_unskewed(features, self.columns) - self.centre) / (_LIMIT * self.spread)))

    def unit(self, features: Features) -> Array:
        """From 0 to 1, as Wei et al. scale theirs."""
        return np.asarray(0.5 + 0.5 * np.tanh((_unskewed(features, self.columns) - self.centre) / (2 * self.spread)))
