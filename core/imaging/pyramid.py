"""A frame at halved resolutions, from which only the visible part is ever drawn."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.imaging.patch import blur
from calcmap.core.opencv.filters import sharpened
from calcmap.core.opencv.resampling import Edge, Interpolation, resized, warped

_ENHANCE_MM, _ENHANCE_GAIN = 0.35, 2.5
_MOST_ENLARGEMENT = 8


@dataclass(frozen=True, eq=False)
class Pyramid:
    levels: tuple[Array, ...]
    step: int = 1  # stored pixels to one of the first level

    @classmethod
    def of(cls, pixels: Array, smallest_side: int = 128, step: int = 1) -> Self:
        levels = [pixels]
        while min(levels[-1].shape) >= 2 * smallest_side:
            rows, columns = (side // 2 for side in levels[-1].shape)
            levels.append(resized(levels[-1][: 2 * rows, : 2 * columns], (columns, rows), Interpolation.AREA))
        return cls(tuple(levels), step)

    def sample(self, to_image: Array, size: tuple[int, int]) -> Array:
        """The codes seen in a view of this width and height. `to_image` (2 × 3) maps its pixels to stored ones."""
        (xx, xy, _), (yx, yy, _) = to_image.tolist()
        shrink = math.sqrt(abs(xx * yy - xy * yx))
        # Interpolation reads two pixels a side, so a level may be up to 1.4 times finer than the screen.
        level = min(max(math.ceil(math.log2(shrink / self.step / 1.42)), 0), len(self.levels) - 1)
        to_level = to_image / (step := self.step * 2**level)
        to_level[:, 2] += 0.5 / step - 0.5
        pixels = self.levels[level]
        if shrink < 0.7:
            pixels, to_level = _enlarged(pixels, to_level, size, min(round(1 / shrink + 0.1), _MOST_ENLARGEMENT))
        return warped(pixels, to_level, size, Interpolation.LINEAR, Edge.REPEATED)


def _enlarged(pixels: Array, to_pixels: Array, size: tuple[int, int], times: int) -> tuple[Array, Array]:
    """The part that is in view, enlarged smoothly, and the map to it. A cubic warp would take ten times as long."""
    corners = np.array([(0, 0, 1), (*size, 1), (0, size[1], 1), (size[0], 0, 1)]) @ to_pixels.T
    last = np.array(pixels.shape[::-1]) - 1
    (x0, y0), (x1, y1) = np.clip([corners.min(axis=0) - 3, corners.max(axis=0) + 4], 0, last).astype(int).tolist()
    to_part = to_pixels * times
    to_part[:, 2] += (0.5 - np.array([x0, y0])) * times - 0.5
    part = pixels[y0 : y1 + 1, x0 : x1 + 1]
    return resized(part, (times * part.shape[1], times * len(part)), Interpolation.CUBIC), to_part


def enhanced(codes: Array, air: Array, pixel_mm: float) -> Array:
    """For display only: detail of a calcification's size is raised above the tissue."""
    values = codes.astype(np.float32)
    background = blur(values, max(_ENHANCE_MM, 1.2 * pixel_mm), pixel_mm)
    return np.where(air, codes, sharpened(values, background, _ENHANCE_GAIN))
