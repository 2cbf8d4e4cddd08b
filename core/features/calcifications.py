"""The size, shape and brightness of each calcification."""

from dataclasses import dataclass

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.detection.bands import Bands
from calcmap.core.imaging.patch import GRID_MM
from calcmap.core.opencv.morphology import Accuracy, depths
from calcmap.core.opencv.polygons import area_of, centroid, convex_hull, polygon_mask, smallest_rectangle

_SURROUND = round(0.6 / GRID_MM)
_COMPASS = np.exp(2j * np.pi * (np.arange(8) / 8 + 1e-6))


@dataclass(frozen=True, eq=False)
class Measurements:
    """One value for each calcification."""

    area: Array  # mm²
    length: Array  # mm
    breadth: Array  # mm
    thickness: Array  # contrast over the local background, in SDs of the tissue round about
    irregularity: Array
    convexity: Array
    lucency: Array  # how much darker the centre is than the wall, as a share of the wall's contrast
    sharpness: Array  # the slope of the edge over the contrast, per mm


def measure(bands: Bands, outlines: list[Array]) -> Measurements:
    """`outlines` are on the grid."""
    rows = [(*_shape(outline * GRID_MM), *_brightness(bands, outline)) for outline in outlines]
    area, length, breadth, irregular, convexity, thickness, lucency, sharpness = np.reshape(rows, (-1, 8)).T
    return Measurements(area, length, breadth, thickness, irregular, convexity, lucency, sharpness)


def _shape(outline: Array) -> tuple[float, float, float, float, float]:
    points = (outline - centroid(outline)).astype(np.float32)
    area = max(area_of(points), GRID_MM**2 / 2)
    breadth, length = np.maximum(sorted(smallest_rectangle(points).sides), GRID_MM)
    convexity = area / max(area_of(convex_hull(points)), area)
    return area, length, breadth, irregularity(points), convexity


def irregularity(outline: Array) -> float:
    """The relative SD of 12 lengths from the origin: 4 to the sides of the bounding box, 8 to the outline."""
    corners = (outline @ (1, 1j))[None, :] / _COMPASS[:, None]  # turned so that each ray is the real axis
    after = np.roll(corners, -1, axis=1)
    crosses = corners.imag * after.imag < 0
    share = corners.imag / np.where(crosses, corners.imag - after.imag, 1)
    rays = np.where(crosses, corners.real + share * (after.real - corners.real), 0).max(axis=1)
    lengths = np.abs(np.concatenate([outline.min(axis=0), outline.max(axis=0), rays]))
    return float(lengths.std() / max(lengths.mean(), 1e-9))


def _brightness(bands: Bands, outline: Array) -> tuple[float, float, float]:
    last = np.array(bands.values.shape[::-1]) - 1
    x0, y0 = np.clip(outline.min(axis=0) - _SURROUND, 0, last).astype(int)
    x1, y1 = np.clip(outline.max(axis=0) + _SURROUND + 1, 0, last).astype(int) + 1
    values = bands.fine[y0:y1, x0:x1]
    inside = polygon_mask(values.shape, outline - (x0, y0))
    gap = depths(~inside, Accuracy.ROUGH) * GRID_MM
    ring = (gap > 0.25) & (gap < 0.6)
    if not (inside.any() and ring.any()):
        return 1.0, 0.0, 1.0
    noise = float(bands.medium_noise[y0:y1, x0:x1][ring].mean())
    background = float(np.median(values[ring]))
    contrast = max(float(values[inside].max()) - background, noise)
    depth = depths(inside, Accuracy.ROUGH)
    core, wall, halo = (
        depth > 0.6 * depth.max(),
        inside & (depth <= 0.45 * depth.max()),
        (gap > 0) & (gap < 0.15),
    )
    lucency = (values[wall].mean() - values[core].mean()) / contrast if wall.any() and core.any() else -0.3
    step = values[inside & (depth < 2.1)].mean() - values[halo].mean() if halo.any() and depth.min() < 2 else 0
    return contrast / noise, float(lucency), float(step / contrast / (2 * GRID_MM))


def calcification_features(each: Measurements) -> dict[str, float]:
    """Wei et al.'s features of the calcifications themselves."""
    volume = each.area * each.thickness
    return {
        "count": len(each.area),
        "calcification_area": float(each.area.mean()),
        "thickness_relative_sd": float(each.thickness.std() / each.thickness.mean()),
        "volume_mean": float(volume.mean()),
        "volume_relative_sd": float(volume.std() / volume.mean()),
        "irregularity": float(np.sort(each.irregularity)[-2:][0]),
    }
