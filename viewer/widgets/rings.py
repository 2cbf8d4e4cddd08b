"""Outlines that keep clear of every calcification: where two would cross, they join into one."""

import math
from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QTransform

from calcmap.core.arrays import Array
from calcmap.viewer.qt import density
from calcmap.viewer.widgets.painting import saved

_GAP_POINTS = 3.2
_EDGE = QColor(0, 0, 0, 200)  # keeps a ring in sight on bright tissue
_SIDES = 16
_ANGLES = np.arange(_SIDES) * 2 * np.pi / _SIDES
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])  # (n_sides, 2)
_AT_ONCE = 128  # rings that are checked together, which bounds the memory
_ZOOMS_PER_DOUBLING = 4


class Rings:
    """Each follows its calcification's convex hull at a distance, so that the shape can still be judged."""

    def __init__(self, outlines: Sequence[Array], colours: Sequence[QColor]) -> None:
        """Each outline is (n_points, 2), in millimetres, and has its colour."""
        furthest = [outline[(outline @ _DIRECTIONS.T).argmax(axis=0)] for outline in outlines]
        self._hulls = np.reshape(furthest, (-1, _SIDES, 2)).astype(np.float32)  # (n_rings, n_sides, 2)
        self._colours = np.array([colour.rgba() for colour in colours])
        self._made_for: object = None
        self._paths: list[tuple[QColor, QPainterPath]] = []

    def draw(self, painter: QPainter, to_screen: QTransform) -> None:
        """The paths are made again only when the zoom has changed by a step."""
        step = round(_ZOOMS_PER_DOUBLING * math.log2(math.sqrt(abs(to_screen.determinant()))))
        if (wanted := (step, round(density(painter)))) != self._made_for:
            self._made_for, self._paths = wanted, self._make_paths(2 ** (-step / _ZOOMS_PER_DOUBLING), wanted[1])
        with saved(painter):
            painter.setTransform(to_screen, combine=True)
            for colour, path in self._paths:
                painter.strokePath(path, QPen(colour, 0))

    def _make_paths(self, point_mm: float, pixels_per_point: int) -> list[tuple[QColor, QPainterPath]]:
        """Qt draws hairlines many times faster than wider lines, so a dense screen gets several side by side."""
        drawn = self._clear_sides(_GAP_POINTS * point_mm)

        def path(beyond_points: float, chosen: Array | slice) -> QPainterPath:
            x, y = self._points((_GAP_POINTS + beyond_points) * point_mm)[chosen].reshape(-1, 2).T
            return QPainterPath(pg.arrayToQPath(x, y, connect=drawn[chosen].ravel(), finiteCheck=False))

        lines = np.arange(pixels_per_point) / pixels_per_point if len(drawn) else ()
        return [(_EDGE, path(1 + line, slice(None))) for line in lines] + [
            (QColor.fromRgba(colour), path(line, self._colours == colour))
            for colour in np.unique(self._colours).tolist()
            for line in lines
        ]

    def _points(self, gap: float) -> Array:
        """(n_rings, n_sides + 1, 2): each ring ends where it began."""
        corners = self._hulls + np.float32(gap * _DIRECTIONS)
        return np.concatenate([corners, corners[:, :1]], axis=1)

    def _clear_sides(self, gap: float) -> Array:
        """(n_rings, n_sides + 1): whether the line from each point to the next stays out of the other rings."""
        points, directions = self._points(gap), _DIRECTIONS.astype(np.float32)
        along = points @ directions.T  # (n_rings, n_sides + 1, n_sides)
        reach = along.max(axis=1) - gap / 10  # a little overlap closes the joints
        (left, top), (right, bottom) = points.min(axis=1).T, points.max(axis=1).T
        drawn = np.ones(points.shape[:2], bool)
        drawn[:, -1] = False
        for first in range(0, len(points), _AT_ONCE):
            some = np.s_[first : first + _AT_ONCE, None]
            near = (left[some] < right) & (right[some] > left) & (top[some] < bottom) & (bottom[some] > top)
            np.fill_diagonal(near[:, first:], False)
            ring, other = np.nonzero(near)
            beyond = along[first + ring] > reach[other, None]
            # A line misses a convex ring where both of its ends lie beyond one and the same side.
            pair, side = np.nonzero(~(beyond[:, :-1] & beyond[:, 1:]).any(axis=2))
            drawn[first + ring[pair], side] = False
        return drawn
