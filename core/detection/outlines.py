"""From peaks to outlines, drawn at half of each calcification's height above its background."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.detection.bands import Bands
from calcmap.core.imaging.patch import GRID_MM
from calcmap.core.opencv.morphology import Accuracy, Vertices, bounding_box, contours, depths, disc, labelled, opened
from calcmap.core.opencv.polygons import area_of, centroid
from calcmap.core.opencv.resampling import Interpolation, resized

_REACH = round(1.6 / GRID_MM)
_BACKGROUND = disc(21)  # 1.5 mm: no speck holds this disc, even with its blur
_ZOOM = 4
# Two peaks are one calcification where the dip between them stays above this share of the lower.
_SAME_ABOVE = 0.8


@dataclass(frozen=True, eq=False)
class Found:
    """A calcification on the grid."""

    centre: Array
    outline: Array
    score: float


def outline_peaks(bands: Bands, peaks: Array, scores: Array, merge: bool = True) -> Iterator[Found]:
    """One outline for each peak or, with `merge`, for each run of peaks along one calcification."""
    heights = bands.fine[peaks[:, 1], peaks[:, 0]]
    owner = np.arange(len(peaks))
    windows = {}
    for index in np.argsort(-heights, kind="stable"):
        window = _Window(bands, peaks[index])
        near = np.flatnonzero(np.abs(peaks - peaks[index]).max(axis=1) < _REACH)
        higher = near[(heights[near] > heights[index]) | ((heights[near] == heights[index]) & (near < index))]
        joined = higher[window.joins(peaks[higher])] if merge and len(higher) else ()
        if len(joined):
            owner[index] = owner[joined[np.argmax(heights[joined])]]
        else:
            windows[index] = window, near
    for index, (window, near) in windows.items():
        own = near[owner[near] == index]
        outline = window.outline(peaks[own], peaks[near[owner[near] != index]])
        yield Found(centroid(outline), outline, float(scores[own].max()))


class _Window:
    """The neighbourhood of one peak, as height above its background."""

    def __init__(self, bands: Bands, peak: Array) -> None:
        self.corner = np.maximum(peak - _REACH, 0)
        (x0, y0), (x1, y1) = self.corner, peak + _REACH + 1
        self.x, self.y = map(int, peak - self.corner)
        self.noise = float(bands.medium_noise[peak[1], peak[0]])
        # An opening follows the troughs of the noise, about one SD under the true background.
        background = opened(bands.medium[y0:y1, x0:x1], _BACKGROUND) + self.noise
        self.height = bands.fine[y0:y1, x0:x1] - background
        self.top = float(self.height[self.y, self.x])

    def _flood(self, share: float, allowed: Array | bool = True) -> tuple[Array, float]:
        """The pixels joined to the peak above a share of its height, and that level."""
        level = self.top - (1 - share) * max(self.top, self.noise)
        labels = labelled((self.height > level) & allowed)
        return labels == labels[self.y, self.x], level

    def joins(self, others: Array) -> Array:
        x, y = (others - self.corner).T
        return np.asarray(self._flood(_SAME_ABOVE)[0][y, x])

    def outline(self, own: Array, rivals: Array) -> Array:
        allowed = self._nearest(own) <= self._nearest(rivals) if len(rivals) else True
        # Only a bright calcification can be told from the fibre that it lies on; a faint one is kept short.
        longest = np.interp(self.top / self.noise, (5, 14), (0.55, 3.0)) / GRID_MM
        for share in (0.5, 0.6, 0.7, 0.8, 0.9):
            inside, level = self._flood(share, allowed)
            x, y, width, height = bounding_box(inside)
            if max(width, height) <= longest:
                break
        above = np.where(inside, self.height - level, -np.abs(self.height - level))
        piece = np.pad(above, 2, constant_values=-self.noise)[y : y + height + 4, x : x + width + 4]
        return np.asarray(trace(piece, _ZOOM) + self.corner + (x - 2, y - 2))

    def _nearest(self, peaks: Array) -> Array:
        """The distance from each pixel to the nearest of these peaks."""
        free = np.ones(self.height.shape, bool)
        x, y = (peaks - self.corner).T
        free[y, x] = False
        return depths(free, Accuracy.FAIR)


def trace(above: Array, zoom: int) -> Array:
    """The outline of the largest piece above zero, to a fraction of a pixel."""
    enlarged = resized(above, (zoom * above.shape[1], zoom * len(above)), Interpolation.CUBIC)
    largest = max(contours(enlarged > 0, Vertices.TURNS), key=area_of, default=None)
    if largest is None or area_of(largest) < zoom**2 / 2:
        y, x = np.unravel_index(np.argmax(above), above.shape)
        return np.asarray(np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) / 2 + (x, y))
    return np.asarray((largest + 0.5) / zoom - 0.5)
