"""Parallel projection of beads onto the detector."""

from dataclasses import dataclass

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.simulation.deposits import Deposit
from calcmap.core.simulation.geometry import Beads
from calcmap.core.simulation.raster import GridShape, blur, splat_spheres

_TUBE_ANGLES = {"CC": 0.0, "MLO": np.pi / 4, "ML": np.pi / 2}
_BOX_SLACK_MM = 0.8
_MARGIN_MM = 3.0
_SHADOW_BLUR_MM = 0.25


def detector_axes(view: str, side: str) -> Array:
    """The 3 x 2 matrix from the breast to the image, hung with a left breast's chest wall at the left."""
    angle = _TUBE_ANGLES[view]
    return np.array([[1 if side == "L" else -1, 0], [0, np.cos(angle)], [0, -np.sin(angle)]])


@dataclass(frozen=True, eq=False)
class Field:
    """The part of the detector round a lesion. `corner_mm` is the centre of its first pixel."""

    axes: Array
    corner_mm: Array
    spacing_mm: float
    shape: GridShape
    box: tuple[int, int, int, int]

    @classmethod
    def around(cls, calcium: Beads, axes: Array, spacing_mm: float) -> "Field":
        shadows, reach = calcium.centres @ axes, calcium.radii[:, None] + _BOX_SLACK_MM
        low, high = (shadows - reach).min(axis=0), (shadows + reach).max(axis=0)
        margin = round(_MARGIN_MM / spacing_mm)
        x1, y1 = (margin + int(np.ceil(extent / spacing_mm)) for extent in high - low)
        shape = (y1 + margin + 1, x1 + margin + 1)
        return cls(axes, low - margin * spacing_mm, spacing_mm, shape, (margin, margin, x1, y1))

    def thickness_mm(self, beads: Beads) -> Array:
        """How much solid calcium each ray's attenuation amounts to."""
        radii = beads.radii / self.spacing_mm
        return splat_spheres(self.shape, self._pixels(beads.centres), radii, beads.density * self.spacing_mm)

    def shadow_mm(self, lesion: Deposit) -> Array:
        """The same for what shows with a lesion's calcium, which has no sharp edge."""
        if lesion.shadow is None:
            return np.zeros(self.shape, np.float32)
        return blur(self.thickness_mm(lesion.shadow), _SHADOW_BLUR_MM / self.spacing_mm)

    def truth(self, calcium: Beads) -> Array:
        centres, lengths = calcium.calcifications()
        return np.column_stack([self._pixels(centres), lengths])

    def _pixels(self, points: Array) -> Array:
        return np.asarray((points @ self.axes - self.corner_mm) / self.spacing_mm)
