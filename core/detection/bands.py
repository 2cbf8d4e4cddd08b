"""The filtered copies of a patch that every detector reads."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.imaging.patch import blur

_FINE_MM, _MEDIUM_MM, _BROAD_MM = 0.06, 0.13, 0.3
_NOISE_REACH_MM = 1.5
_SD_PER_MEAN_DEVIATION = 1.28  # for Gaussian noise, clipped as in `local_noise`


def local_noise(band: Array, reach_mm: float = _NOISE_REACH_MM) -> Array:
    """The local SD of a band. Outliers are clipped, or a cluster would raise its own threshold."""
    size = np.abs(band)
    # Flat air and clipped highlights have no noise at all; without a floor, any ripple there would stand out.
    sample = size[::5, ::5]
    floor = 0.4 * float(np.median(sample[sample > 1e-3])) if sample.max() > 1e-3 else 1.0
    np.minimum(size, 2.5 * blur(size, reach_mm), out=size)
    return np.asarray(np.maximum(blur(size, reach_mm) * _SD_PER_MEAN_DEVIATION, floor))


@dataclass(frozen=True, eq=False)
class Bands:
    """Everything is a ratio to the local noise, so the scale of the grey values never matters."""

    values: Array  # on the millimetre grid

    @cached_property
    def fine(self) -> Array:
        return blur(self.values, _FINE_MM)

    @cached_property
    def medium(self) -> Array:
        return blur(self.values, _MEDIUM_MM)

    @cached_property
    def broad(self) -> Array:
        return blur(self.values, _BROAD_MM)

    @cached_property
    def fine_noise(self) -> Array:
        return local_noise(self.fine - self.medium)

    @cached_property
    def medium_noise(self) -> Array:
        return local_noise(self.medium - self.broad)

    @cached_property
    def fine_contrast(self) -> Array:
        return np.asarray((self.fine - self.medium) / self.fine_noise)

    @cached_property
    def medium_contrast(self) -> Array:
        return np.asarray((self.medium - self.broad) / self.medium_noise)
