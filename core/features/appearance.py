"""The one space in which CalcMap's own models compare cases."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.features.catalogue import OWN_COLUMNS
from calcmap.core.features.matrix import Features
from calcmap.core.features.scaler import Scaler

_ENCODING_SHARE = 0.75  # of the squared distance between two cases


@dataclass(frozen=True, eq=False)
class Appearance:
    """How a case looks, as a point that no label has moved: CalcMap's own features, then its encoding."""

    scaler: Scaler
    centre: Array  # of the encodings
    gain: float

    @classmethod
    def fit(cls, features: Features) -> Self:
        scaler, encodings = Scaler.fit(features, OWN_COLUMNS), features.encodings
        if not len(features):
            return cls(scaler, np.zeros(features.encoder.width, np.float32), 1.0)
        gain = np.sqrt(_ENCODING_SHARE * len(OWN_COLUMNS) / max(float(encodings.var(axis=0).sum()), 1e-3))
        return cls(scaler, encodings.mean(axis=0), float(gain))

    def __call__(self, features: Features) -> Array:
        own = self.scaler.standard(features)
        encodings = (features.encodings - self.centre) * np.float32(self.gain)
        return np.hstack([own * np.float32(np.sqrt(1 - _ENCODING_SHARE)), encodings])
