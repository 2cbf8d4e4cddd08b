"""Measuring and drawing polygons, which are (n_points, 2) with the last point joined to the first."""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np

from calcmap.core.arrays import Array

_FRACTION_BITS = 4  # points are drawn to a sixteenth of a pixel


class TurnedBox(NamedTuple):
    centre: tuple[float, float]
    sides: tuple[float, float]
    degrees: float  # from the x axis towards the y axis, of the first side


def _narrowed(points: Array) -> Array:
    """OpenCV takes points of 32 bits only."""
    return points.astype(np.int32 if points.dtype.kind == "i" else np.float32, copy=False)


def _from_first(polygon: Array) -> Array:
    """A small polygon far from the origin would lose its shape in 32 bits."""
    return _narrowed(polygon - polygon[0])


def area_of(polygon: Array) -> float:
    return cv2.contourArea(_from_first(polygon))


def perimeter_of(polygon: Array) -> float:
    return cv2.arcLength(_from_first(polygon), closed=True)


def moments(polygon: Array) -> dict[str, float]:
    """Of its area, about the origin, by names such as "m00", "m10" and "m02": the powers of x and y."""
    return cv2.moments(_narrowed(polygon))


def centroid(polygon: Array) -> Array:
    found = moments(polygon - polygon[0])
    if found["m00"] == 0:
        return np.asarray(polygon.mean(axis=0))
    return np.asarray(polygon[0] + np.array([found["m10"], found["m01"]]) / found["m00"])


def convex_hull(points: Array) -> Array:
    return cv2.convexHull(_narrowed(points))[:, 0]


def smallest_rectangle(points: Array) -> TurnedBox:
    (x, y), (first, second), degrees = cv2.minAreaRect(_narrowed(points))
    return TurnedBox((x, y), (first, second), degrees)


def fitted_ellipse(points: Array) -> TurnedBox:
    """By least squares, through five points or more. The shorter side comes first."""
    (x, y), (breadth, length), degrees = cv2.fitEllipse(_narrowed(points))
    return TurnedBox((x, y), (breadth, length), degrees)


def ellipse_outline(box: TurnedBox) -> Array:
    """The ellipse in the box, as whole pixels five degrees apart."""
    centre, semi_axes = [round(each) for each in box.centre], [round(side / 2) for side in box.sides]
    return np.array(cv2.ellipse2Poly(centre, semi_axes, round(box.degrees), 0, 360, 5), float)


def simplified(polygon: Array, tolerance: float) -> Array:
    """Without the points that move it by less than the tolerance (Douglas and Peucker)."""
    return cv2.approxPolyDP(_narrowed(polygon), tolerance, closed=True)[:, 0]


def signed_distances(polygon: Array, points: Iterable[Iterable[float]]) -> list[float]:
    """From each point to the polygon's edge: positive inside it, and negative outside."""
    polygon = _narrowed(polygon)
    return [cv2.pointPolygonTest(polygon, tuple(point), measureDist=True) for point in points]


def _fixed_point(points: Array) -> Array:
    return np.asarray(np.rint(points * 2**_FRACTION_BITS), np.int32)


def polygon_mask(shape: Iterable[int], *polygons: Array) -> Array:
    """The pixels in any of the polygons, with those that an edge runs through."""
    mask = np.zeros(tuple(shape), np.uint8)
    for polygon in polygons:  # one by one, as OpenCV would leave out where two overlap
        cv2.fillPoly(mask, [_fixed_point(polygon)], (1,), shift=_FRACTION_BITS)
    return mask.view(bool)


def hull_mask(shape: Iterable[int], pixels: Array) -> Array:
    """The convex hull of some whole pixels."""
    mask = np.zeros(tuple(shape), np.uint8)
    cv2.fillConvexPoly(mask, convex_hull(pixels), (1,))
    return mask.view(bool)


def line_mask(shape: Iterable[int], lines: Array) -> Array:
    """The pixels within about one of any line. `lines` is (n_lines, 2 ends, 2)."""
    mask = np.zeros(tuple(shape), np.uint8)
    cv2.polylines(mask, list(_fixed_point(lines)), False, (1,), thickness=2, shift=_FRACTION_BITS)
    return mask.view(bool)
