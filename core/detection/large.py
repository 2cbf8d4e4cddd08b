"""Calcifications of a millimetre and more: lumps and rods by their sharp edge, rims by their closed wall."""

from collections.abc import Iterator

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.detection.bands import Bands, local_noise
from calcmap.core.detection.outlines import Found
from calcmap.core.imaging.patch import GRID_MM, blur
from calcmap.core.opencv.filters import gradients, magnitude
from calcmap.core.opencv.morphology import Vertices, closed, contours, disc
from calcmap.core.opencv.polygons import (
    area_of,
    centroid,
    convex_hull,
    ellipse_outline,
    fitted_ellipse,
    hull_mask,
    signed_distances,
)

_MIN_AREA = 0.6 / GRID_MM**2
_MAX_SIDE = 25 / GRID_MM
_PAD = round(0.8 / GRID_MM)
# Slopes, in SDs of the slope round about. Soft tissue fades in; calcium starts at once.
_EDGE_SLOPE, _SHARP_SLOPE = 3.0, 4.0
_WALL_CONTRAST = 1.6


def find_large(bands: Bands, where: Array) -> list[Found]:
    """Largest first, and none inside another."""
    candidates = [*_rims(bands, where), *_lumps(bands, where)]
    kept: list[Found] = []
    for found in sorted(candidates, key=lambda f: -area_of(f.outline)):
        if not any(covers(other, found.outline[::4]).mean() > 0.5 for other in kept):
            kept.append(found)
    return kept


def covers(found: Found, points: Array, margin_mm: float = 0.25) -> Array:
    """Which points lie in a calcification, or on its edge."""
    margin = margin_mm / GRID_MM
    near = ((points >= found.outline.min(0) - margin) & (points <= found.outline.max(0) + margin)).all(axis=1)
    near[near] = [depth >= -margin for depth in signed_distances(found.outline, points[near].tolist())]
    return np.asarray(near)


def _contours(mask: Array) -> list[Array]:
    return [contour for contour in contours(mask, Vertices.ALL) if len(contour) > 24]


def _found(outline: Array, sharpness: float) -> Found:
    smooth = (np.roll(outline, 1, axis=0) + outline + np.roll(outline, -1, axis=0)) / 3
    return Found(centroid(smooth), smooth, 4 + float(np.log2(sharpness)) * 2)


def _lumps(bands: Bands, where: Array) -> Iterator[Found]:
    detail = bands.medium - blur(bands.broad, 1.5)
    slope = magnitude(*gradients(detail))
    steepness = slope / (local_noise(slope, reach_mm=4.0) / 1.28)
    for edge in _contours((steepness > _EDGE_SLOPE) & where):
        if area_of(edge) < 1.8 * _MIN_AREA:  # the slope reaches beyond the lump
            continue
        (x, y), (width, height) = edge.min(axis=0), np.ptp(edge, axis=0) + 1
        if max(width, height) > _MAX_SIDE or steepness[y : y + height, x : x + width].max() < _SHARP_SLOPE:
            continue
        corner = np.maximum((x - _PAD, y - _PAD), 0)
        area = slice(corner[1], y + height + _PAD), slice(corner[0], x + width + _PAD)
        yield from _lumps_within(bands.fine[area], steepness[area], edge - corner, corner)


def _lumps_within(values: Array, steepness: Array, edge: Array, corner: Array) -> Iterator[Found]:
    """Of the outlines at several heights above a plane through the surroundings, the sharpest."""
    inside = hull_mask(values.shape, edge)
    y, x = np.nonzero(~inside[::2, ::2])
    if len(x) < 10:
        return
    plane = np.linalg.lstsq(np.column_stack([2 * x, 2 * y, np.ones_like(x)]), values[2 * y, 2 * x], rcond=None)[0]
    rows, columns = np.ogrid[: len(values), : values.shape[1]]
    height = values - (plane[0] * columns + plane[1] * rows + plane[2])
    top = np.percentile(height[inside], 95)
    candidates = []
    for share in (0.2, 0.3, 0.42, 0.55):
        for outline in _contours((height > share * top) & inside):
            along = np.sort(steepness[outline[:, 1], outline[:, 0]])
            weak, usual = along[len(along) // 5], along[len(along) // 2]
            area = area_of(outline)
            sharp = usual >= _SHARP_SLOPE and weak >= 0.75 * _EDGE_SLOPE
            # Close specks run together at a low height, but into a ragged shape; a lucent centre is round.
            rounded = area > max(2 * _MIN_AREA, 0.85 * area_of(convex_hull(outline)))
            if area >= _MIN_AREA and sharp and (share > 0.4 or rounded):
                candidates.append((usual * len(along) ** 0.25, _found(outline + corner, usual)))
    kept: list[Found] = []
    for _, found in sorted(candidates, key=lambda candidate: -candidate[0]):
        if not any(covers(a, b.outline[::4]).mean() > 0.5 for o in kept for a, b in ((o, found), (found, o))):
            kept.append(found)
    yield from kept


def _rims(bands: Bands, where: Array) -> Iterator[Found]:
    """A thin wall may be too faint for `_lumps` at any one place, but fibres never close into a smooth oval."""
    wall = (bands.medium_contrast > _WALL_CONTRAST) & where
    for contour in _contours(closed(wall, disc(9))):
        if len(contour) < 6 / GRID_MM:
            continue
        hull = convex_hull(contour)
        if len(hull) < 8:
            continue
        oval = fitted_ellipse(hull)
        breadth, length = oval.sides
        if not (1.8 / GRID_MM <= breadth <= length <= min(_MAX_SIDE, 1.8 * breadth)):
            continue
        outline = ellipse_outline(oval)
        inward = (outline - oval.centre) / np.linalg.norm(outline - oval.centre, axis=1, keepdims=True)
        across = np.rint(outline - inward * np.arange(-1, 6)[:, None, None]).astype(int)
        across = np.clip(across, 0, np.array(wall.shape[::-1]) - 1)
        contrast = bands.medium_contrast[across[..., 1], across[..., 0]].max(axis=0)
        if np.mean(contrast > _WALL_CONTRAST) >= 0.8 and np.median(contrast) > 1.5 * _WALL_CONTRAST:
            yield _found(outline, float(np.median(contrast)))
