"""Visterms: each region of a lesion named by the nearest of a few typical textures."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.features.texture import TEXTURE_COLUMNS
from calcmap.core.learning.k_means import k_means
from calcmap.core.learning.kernels import squared_distances

# The paper has 500 visterms for 250,000 regions; a small library needs fewer, but not in proportion.
_MOST_VISTERMS = 500
_TRAINING_REGIONS = 10_000


class Textures(StrEnum):
    """Which texture features make the visterms, and where they are combined."""

    GABOR = "Gabor energy"
    COARSENESS = "coarseness"
    AT_GENERATION = "all four, at generation"
    AT_REPRESENTATION = "all four, at representation"

    @property
    def groups(self) -> list[slice]:
        """The columns behind each vocabulary."""
        return {
            Textures.GABOR: [TEXTURE_COLUMNS["gabor"]],
            Textures.COARSENESS: [TEXTURE_COLUMNS["coarseness"]],
            Textures.AT_GENERATION: [slice(None)],
            Textures.AT_REPRESENTATION: list(TEXTURE_COLUMNS.values()),
        }[self]


@dataclass(frozen=True, eq=False)
class Visterms:
    textures: Textures
    spread: Array
    centres: Array  # a row for each visterm; each vocabulary has its own columns

    @classmethod
    def fit(cls, region_textures: Array, textures: Textures) -> Self:
        every = region_textures.reshape(-1, region_textures.shape[-1])
        size = int(np.clip(np.sqrt(len(every)) / 2, 2, _MOST_VISTERMS))
        regions = np.random.default_rng(0).permutation(every)[:_TRAINING_REGIONS].astype(np.float32)
        spread = regions.std(axis=0) + 1e-6
        centres = np.zeros((size, regions.shape[1]), np.float32)
        for columns in textures.groups:
            centres[:, columns] = k_means((regions / spread)[:, columns], size)[0]
        return cls(textures, spread, centres)

    def counts(self, region_textures: Array) -> Array:
        """For each image, how often each visterm occurs in it."""
        images, per_image, width = region_textures.shape
        regions = region_textures.reshape(-1, width).astype(np.float32) / self.spread
        image_of, size = np.repeat(np.arange(images), per_image), len(self.centres)
        nearest = (squared_distances(regions[:, c], self.centres[:, c]).argmin(axis=1) for c in self.textures.groups)
        return np.hstack(
            [np.bincount(image_of * size + n, minlength=images * size).reshape(images, size) for n in nearest]
        )
