"""What the network is shown of a cluster, in use and in training alike."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.detection.scene import Scene
from calcmap.core.imaging.patch import GRID_MM, blur
from calcmap.core.opencv import resampling
from calcmap.core.opencv.morphology import bounding_box
from calcmap.core.opencv.resampling import Interpolation

VERSION = 1  # raise it whenever a scene gives another picture, and train the network again
SIDE = 128
# No finer than an ordinary detector's pixel, or the picture would show which detector it was.
FINEST_MM = 0.1
MARK_HEIGHT = 3.0


@dataclass(frozen=True, eq=False)
class Picture:
    """The drawn region in its true proportions, in the middle of a square that is zero elsewhere.

    The three planes hold the tissue, the specks, and the region (1) with the marks on top of it.
    Nothing round the region's box is read, since many libraries' crops have no margin.
    """

    planes: Array  # (3, SIDE, SIDE)
    pixel_mm: float

    @classmethod
    def of(cls, scene: Scene, step_mm: float = GRID_MM) -> Self:
        """`step_mm` is the distance between the scene's samples."""
        left, top, *size = bounding_box(scene.inside)
        box = np.s_[top : top + size[1], left : left + size[0]]
        size_mm = np.array(size) * step_mm
        pixel_mm = max(FINEST_MM, float(size_mm.max()) / SIDE)
        # Even sides sit exactly in the middle, so that a turned scene gives the turned picture.
        shown = 2 * np.maximum(np.rint(size_mm / pixel_mm / 2), 1).astype(int)
        close_up = resized(scene.values[box], np.rint(shown * min(pixel_mm / FINEST_MM, 2)).astype(int))
        close_up = close_up - close_up.mean()

        # Squares keep a speck bright when a large region is shrunk.
        specks = np.sqrt(resized(np.maximum(speck_contrast(close_up), 0) ** 2, shown))
        marks = _marks((scene.centres - (left, top) + 0.5) * shown / size - 0.5, scene.confidence, shown)
        inside = resized(scene.inside[box].astype(np.float32), shown)
        seen = inside * np.stack([_tissue(resized(close_up, shown)), np.arcsinh(specks / 2), 1 + MARK_HEIGHT * marks])

        planes = np.zeros((3, SIDE, SIDE), np.float32)
        x, y = (SIDE - shown) // 2
        planes[:, y : SIDE - y, x : SIDE - x] = seen
        return cls(planes, pixel_mm)


def resized(values: Array, size: Array) -> Array:
    """`size` is (columns, rows). Shrinking averages."""
    method = Interpolation.AREA if (size <= values.shape[::-1]).all() else Interpolation.LINEAR
    return resampling.resized(values, size.tolist(), method)


def speck_contrast(values: Array) -> Array:
    """How far each sample stands above those round it, in units of the region's own grain."""
    return _in_own_units(_smoothed(values, 0.9) - _smoothed(values, 2.5))


def _tissue(values: Array) -> Array:
    """Without the background, and in units of its own texture, so that no grey scale or exposure shows."""
    smooth = _smoothed(values, 1.5)
    detail = _smoothed(values, 0.6) - _smoothed(smooth, 12)
    return np.asarray(np.arcsinh(detail / (3 * typical_size(smooth - _smoothed(smooth, 4)))))


def _in_own_units(band: Array) -> Array:
    return band / typical_size(band)


def typical_size(band: Array) -> float:
    """A band's mean deviation. Outliers are clipped, or bright calcium would dim itself."""
    size = np.abs(band)
    for _ in range(3):
        np.minimum(size, 3 * size.mean(), out=size)
    return 1.3 * float(size.mean()) + 1e-3


def _smoothed(values: Array, sigma: float) -> Array:
    return blur(values, sigma, step_mm=1)


def _marks(centres: Array, confidence: Array, size: Array) -> Array:
    """A dot for each calcification, up to 1 for a certain one."""
    dots = np.zeros(size[::-1], np.float32)
    x, y = np.clip(np.rint(centres), 0, size - 1).astype(int).T
    np.add.at(dots, (y, x), confidence)
    return np.asarray(np.minimum(2 * np.pi * _smoothed(dots, 1), 1))
