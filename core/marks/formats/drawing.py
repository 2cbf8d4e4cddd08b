"""Marks as another program drew them, before the image has been looked at."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.imaging.geometry import Box, Point, Spacing
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.marks.model import Region, Shape, as_points
from calcmap.core.opencv.polygons import simplified

_SEPARATE_BEYOND_MM = 10.0

LARGEST_SPOT_MM = 2.5  # an outline up to this size is round one calcification, and a larger one round several


@dataclass(frozen=True, eq=False)
class DrawnCluster:
    """One cluster: an outline to search, its calcifications as points, or both."""

    outline: Array | None = None  # (n_vertices, 2): x and y, in pixels
    points: Array = field(default_factory=lambda: np.zeros((0, 2)))  # (n_points, 2)
    frame: int | None = None

    @property
    def coordinates(self) -> Array:
        return self.points if self.outline is None else np.vstack([self.outline, self.points])

    def rescaled(self, scale: Point) -> "DrawnCluster":
        outline = None if self.outline is None else (self.outline + 0.5) * scale - 0.5
        return DrawnCluster(outline, (self.points + 0.5) * scale - 0.5, self.frame)


@dataclass(frozen=True)
class Drawing:
    clusters: tuple[DrawnCluster, ...]
    size: tuple[int, int] | None = None  # the columns and rows of the image drawn on, where the file says


@dataclass(frozen=True)
class MarksFormat:
    name: str
    patterns: tuple[str, ...]  # of file names that can only mean marks, such as "*.roi"
    read: Callable[[Path, Mammogram], Drawing]
    is_in: Callable[[Path], bool] = lambda _: False  # for a file that may be named as an image is


def ellipse_in(x0: float, y0: float, x1: float, y1: float) -> Array:
    """The ellipse whose bounding box has these outer edges."""
    return Region.of(Box.between(x0 + 0.5, y0 + 0.5, x1 - 0.5, y1 - 0.5), Shape.ELLIPSE).polygon


def assemble(
    outlines: Iterable[Array], points: Sequence[Point], frame: int | None = None, apart: Spacing | None = None
) -> list[DrawnCluster]:
    """Each outline with the points inside it, then the other points.

    Those are one cluster; but with `apart`, for formats that mark a whole breast, a gap of 10 mm parts them.
    """
    loose, clusters = np.array(points, float).reshape(-1, 2), []
    for outline in outlines:
        region = Region(Shape.LASSO, as_points(outline))
        inside = np.array([region.contains(point) for point in as_points(loose)], bool)
        simple = simplified(outline, 0.3)
        clusters.append(DrawnCluster(simple.astype(float) if len(simple) > 2 else outline, loose[inside], frame))
        loose = loose[~inside]
    groups = np.zeros(len(loose), int)
    if apart and len(loose) > 1:
        from sklearn.cluster import DBSCAN  # slow to import

        groups = DBSCAN(_SEPARATE_BEYOND_MM, min_samples=1).fit_predict(loose * (apart.x, apart.y))
    largest_first = np.argsort(-np.bincount(groups), kind="stable")
    return clusters + [DrawnCluster(None, loose[groups == group], frame) for group in largest_first]
