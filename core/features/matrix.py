"""The numbers that models read of a set of cases."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.encoder.protocol import Encoder


@dataclass(frozen=True, eq=False)
class Features:
    measurements: Array  # (n_cases, len(FEATURES))
    encodings: Array  # (n_cases, encoder.width)
    encoder: Encoder

    @classmethod
    def stacked(cls, parts: Sequence["Features"]) -> "Features":
        measurements, encodings = zip(*((part.measurements, part.encodings) for part in parts), strict=True)
        return cls(np.concatenate(measurements), np.concatenate(encodings), parts[0].encoder)

    def __len__(self) -> int:
        return len(self.measurements)

    def __getitem__(self, rows: Array | slice) -> "Features":
        return Features(self.measurements[rows], self.encodings[rows], self.encoder)
