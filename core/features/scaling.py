"""Features on one scale, learned from a library in a way that no outlier can flatten."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.features.catalogue import FEATURES, OWN_COLUMNS

_SKEWED = np.array([feature.skewed for feature in FEATURES])
_LIMIT = 4.0
_ENCODING_SHARE = 0.6  # of the squared distance between two cases


def _unskewed(features: Array, columns: Array) -> Array:
    chosen = np.array(features[..., columns], np.float32)
    chosen[..., _SKEWED[columns]] = np.log(chosen[..., _SKEWED[columns]] + 0.05)
    return chosen


@dataclass(frozen=True, eq=False)
class Scaler:
    columns: Array
    centre: Array
    spread: Array

    @classmethod
    def fit(cls, features: Array, columns: Array) -> Self:
        values = np.sort(_unskewed(features, columns), axis=0)
        if not len(values):
            return cls(columns, np.zeros(len(columns), np.float32), np.ones(len(columns), np.float32))
        trimmed = max(len(values) // 50, 1) if len(values) > 4 else 0
        inner = np.clip(values, values[trimmed], values[-1 - trimmed])
        return cls(columns, inner.mean(axis=0), np.maximum(inner.std(axis=0), 0.005))

    def standard(self, features: Array) -> Array:
        """In SDs from the library's mean, with far values drawn in smoothly so that their order survives."""
        return np.asarray(_LIMIT * np.tanh((_unskewed(features, self.columns) - self.centre) / (_LIMIT * self.spread)))

    def unit(self, features: Array) -> Array:
        """From 0 to 1, as Wei et al. scale theirs."""
        return np.asarray(0.5 + 0.5 * np.tanh((_unskewed(features, self.columns) - self.centre) / (2 * self.spread)))


@dataclass(frozen=True, eq=False)
class Appearance:
    """How a case looks, as a point that no label has moved: CalcMap's own features, then any encoding."""

    scaler: Scaler
    centre: Array  # of the encodings; empty without them
    gain: float

    @classmethod
    def fit(cls, features: Array) -> Self:
        scaler, encodings = Scaler.fit(features, OWN_COLUMNS), features[:, len(FEATURES) :]
        if not encodings.size:
            return cls(scaler, np.zeros(0, np.float32), 0.0)
        gain = np.sqrt(_ENCODING_SHARE * len(OWN_COLUMNS) / max(float(encodings.var(axis=0).sum()), 1e-3))
        return cls(scaler, encodings.mean(axis=0), float(gain))

    @property
    def encoded(self) -> bool:
        return bool(len(self.centre))

    def __call__(self, features: Array) -> Array:
        """Two unrelated cases lie as far apart with an encoding as without."""
        own = self.scaler.standard(features)
        if not self.encoded:
            return own
        encodings = (features[:, len(FEATURES) :] - self.centre) * np.float32(self.gain)
        return np.hstack([own * np.float32(np.sqrt(1 - _ENCODING_SHARE)), encodings])
