"""Fat and fibroglandular tissue, as grey levels."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.random import Generator

from calcmap.core.arrays import Array
from calcmap.core.opencv.resampling import Edge, Interpolation, warped
from calcmap.core.simulation.raster import GridShape
from calcmap.core.simulation.texture import (
    Grain,
    Strands,
    fat_lobules,
    power_law,
    resized,
    standardised,
    strands,
)

_FAT_LEVEL = 1150
_GLAND_CONTRAST = 1150
_GLANDULARITY = {"a": -2.2, "b": -1.0, "c": 0.1, "d": 1.2}

_FIBRILS = Strands(per_cm2=65, length_mm=7, width_mm=0.22, scatter=0.65)
_LIGAMENTS = Strands(per_cm2=11, length_mm=16, width_mm=0.42, scatter=0.5)
_WISPS = Strands(per_cm2=22, length_mm=13, width_mm=0.6, scatter=0.35)
_BUNDLES = Strands(per_cm2=4, length_mm=18, width_mm=1.7, scatter=0.3)

_SHEET_SHAPE = (1500, 1500)
_SHEET_SPACING_MM = 0.085


@dataclass(frozen=True, eq=False)
class _Sheet:
    glands: Array
    stroma: Array


def gland_pattern(rng: Generator, shape: GridShape, spacing_mm: float, grain: Grain) -> Array:
    """Where glandular tissue tends to lie, with unit variance: patches with feathered, scalloped edges."""
    return standardised(
        0.7 * power_law(rng, shape, spacing_mm, 3.4, 40)
        + 0.42 * standardised(strands(rng, shape, spacing_mm, _BUNDLES, grain))
        + 0.3 * standardised(strands(rng, shape, spacing_mm, _WISPS, grain))
        - 0.5 * fat_lobules(rng, shape, spacing_mm)
    )


def stroma_pattern(rng: Generator, shape: GridShape, spacing_mm: float, grain: Grain) -> Array:
    """The fine fibrous mesh and mottle that run through fat and gland alike, in grey levels."""
    fibrils = strands(rng, shape, spacing_mm, _FIBRILS, grain)
    ligaments = strands(rng, shape, spacing_mm, _LIGAMENTS, grain)
    mottle = power_law(rng, (shape[0] // 2, shape[1] // 2), 2 * spacing_mm, 2.2, 5)
    return np.asarray(32 * fibrils + 46 * ligaments + resized(20 * mottle, shape))


def grey_levels(glandularity: Array) -> Array:
    """From pure fat, at a glandularity of about -3, to solid gland at about 3."""
    share = 0.5 + 0.5 * np.tanh(0.62 * glandularity - 0.2)
    # The linear term keeps some texture in tissue that is all fat or all gland.
    return np.asarray(_FAT_LEVEL + _GLAND_CONTRAST * (0.85 * share + 0.03 * glandularity + 0.08))


def tissue_patch(
    rng: Generator, sheet_number: int, shape: GridShape, spacing_mm: float, density: str, grain_angle: float
) -> Array:
    """Tissue of a BI-RADS density. Patches from different sheets share no pixels.

    Glands and stroma are cut at unrelated places, so that no two patches look alike.
    """
    sheet = _sheet(sheet_number)
    glands = _cut(rng, sheet.glands, shape, spacing_mm, grain_angle)
    stroma = _cut(rng, sheet.stroma, shape, spacing_mm, grain_angle)
    offset = _GLANDULARITY[density] - 0.6 * float(glands.mean())
    return np.asarray(grey_levels(0.55 * glands + offset) + rng.uniform(0.8, 1.25) * stroma)


@cache
def _sheet(number: int) -> _Sheet:
    def level_grain(positions: Array) -> Array:
        return np.zeros(len(positions))

    rng = np.random.default_rng(number)
    half = (_SHEET_SHAPE[0] // 2, _SHEET_SHAPE[1] // 2)
    glands = resized(gland_pattern(rng, half, 2 * _SHEET_SPACING_MM, level_grain), _SHEET_SHAPE)
    return _Sheet(glands, stroma_pattern(rng, _SHEET_SHAPE, _SHEET_SPACING_MM, level_grain))


def _cut(rng: Generator, pattern: Array, shape: GridShape, spacing_mm: float, angle: float) -> Array:
    cos, sin = np.cos(angle), np.sin(angle)
    scales = spacing_mm / _SHEET_SPACING_MM * rng.uniform(0.85, 1.2, (2, 1)) * rng.choice([-1, 1], (2, 1))
    linear = scales * np.array([[cos, sin], [-sin, cos]])
    half_size = np.array(shape[::-1]) / 2
    middle = np.array(pattern.shape[::-1]) / 2
    room = np.maximum(middle - np.abs(linear) @ half_size - 20, 0)
    shift = middle + rng.uniform(-room, room) - linear @ half_size
    return warped(pattern, np.column_stack([linear, shift]), shape[::-1], Interpolation.LINEAR, Edge.MIRRORED)
