"""A marked cluster on the millimetre grid: what is measured, and what an encoder is shown."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.detection.regions import outline_points, region_mask
from calcmap.core.imaging.patch import Patch
from calcmap.core.marks.model import Calcification, Cluster
from calcmap.core.opencv.morphology import bounding_box


@dataclass(frozen=True, eq=False)
class Scene:
    values: Array  # (rows, columns)
    inside: Array  # (rows, columns): the mask of the drawn region
    centres: Array  # (n_calcifications, 2)
    outlines: list[Array]  # each (n_points, 2)
    confidence: Array  # (n_calcifications,): from 0 to 1, that each is a calcification

    @classmethod
    def of(cls, patch: Patch, cluster: Cluster) -> Self:
        grid = patch.grid()
        # With nothing marked, the likeliest speck stands in, so that every case has finite features.
        marked = cluster.calcifications or outline_points(patch, np.array([cluster.box.centre]), snap_mm=3)
        confidence = np.array([_confidence(c) if cluster.calcifications else 0.05 for c in marked])
        centres = grid.from_image(np.array([(c.x, c.y) for c in marked]))
        inside = region_mask(grid, cluster.region)
        x, y = np.clip(np.rint(centres), 0, np.array(inside.shape[::-1]) - 1).astype(int).T
        inside[y, x] = True
        return cls(grid.values, inside, centres, [grid.from_image(np.array(c.outline)) for c in marked], confidence)

    def region(self) -> tuple[Array, list[Array]]:
        """The samples of the box round the region, and the outlines as counted from its corner."""
        left, top, width, height = bounding_box(self.inside)
        return self.values[top : top + height, left : left + width], [each - (left, top) for each in self.outlines]


def _confidence(calcification: Calcification) -> float:
    return 1.0 if calcification.by_hand else float(np.clip((calcification.score + 0.3) / 4, 0.05, 1))
