"""The one space in which CalcMap's own models compare cases."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.features.catalogue import FEATURES, OWN_COLUMNS
from calcmap.core.features.scaler import Scaler

_ENCODING_SHARE = 0.6  # of the squared distance between two cases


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
