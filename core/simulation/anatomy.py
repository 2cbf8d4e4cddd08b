"""A whole left breast in the mediolateral oblique view. Positions are (x, y), in millimetres."""

import numpy as np
from numpy.random import Generator

from calcmap.core.arrays import Array
from calcmap.core.opencv.morphology import Accuracy, depths
from calcmap.core.opencv.polygons import polygon_mask
from calcmap.core.simulation.geometry import unit, wandering_path
from calcmap.core.simulation.raster import GridShape, blur, splat_points
from calcmap.core.simulation.texture import Strands, power_law, resized, strands
from calcmap.core.simulation.tissue import gland_pattern, grey_levels, stroma_pattern

SIZE_MM = (132, 210)

_NIPPLE = np.array([110.5, 141.0])
# Control points of the skin line, from the axilla round the nipple to the inframammary fold.
_OUTLINE = np.array(
    [
        *[(62, -25), (62, 0), (65, 25), (74, 52), (90, 80), (106, 108), (113, 134), (108, 158)],
        *[(90, 180), (62, 193), (36, 196), (17, 194), (8, 200), (3, 215), (1, 240)],
    ],
    float,
)
_PECTORAL_WIDTH_MM = 45
_PECTORAL_LENGTH_MM = 128
_MUSCLE_FIBRES = Strands(per_cm2=5, length_mm=32, width_mm=1.1, scatter=0.04)
_COOPERS_LIGAMENTS = Strands(per_cm2=1.1, length_mm=24, width_mm=0.55, scatter=0.6)
_DUCTS = Strands(per_cm2=5, length_mm=26, width_mm=1.0, scatter=0.08)


def breast(rng: Generator, shape: GridShape, spacing_mm: float) -> Array:
    """Noise-free grey levels, with air at 0."""
    # Only the stroma has detail that needs the full grid.
    grid, pitch = (shape[0] // 2, shape[1] // 2), 2 * spacing_mm
    y = np.arange(grid[0], dtype=np.float32)[:, None] * pitch
    x = np.arange(grid[1], dtype=np.float32) * pitch
    depth = _depth_below_skin(grid, pitch)
    from_nipple = np.hypot(x - float(_NIPPLE[0]), y - float(_NIPPLE[1]))
    into_muscle = _depth_in_muscle(x, y)
    muscle = _step(into_muscle, 0.7)

    unevenness = power_law(rng, grid, pitch, 3.8, 35)
    gland = _gland_extent(x, y, depth + 2.2 * unevenness, from_nipple) * _step(-into_muscle - 9, 8)
    glandularity = (0.5 + 0.2 * gland) * gland_pattern(rng, grid, pitch, _towards_nipple)
    glandularity += 3.2 * gland - 2.6
    glandularity += 0.5 * np.exp(from_nipple / -18) * strands(rng, grid, pitch, _DUCTS, _towards_nipple)
    levels = grey_levels(glandularity)
    levels += 85 * (1 - muscle) * strands(rng, grid, pitch, _COOPERS_LIGAMENTS, _towards_nipple)
    fibres = strands(rng, grid, pitch, _MUSCLE_FIBRES, _along_muscle)
    levels += muscle * (230 + 480 * (1 - np.exp(np.maximum(into_muscle, 0) / -20)) + 36 * fibres)
    levels += _vessels(rng, grid, pitch) + _lymph_node(x, y)

    # What is left of the breast's thinning edge after the peripheral equalisation of a digital unit.
    thickness = (1 - 0.42 * np.exp(depth / -10)) * np.minimum(depth / 0.7, 1)
    levels = (levels + 800 * np.exp(-(((depth - 0.4) / 0.8) ** 2))) * thickness
    levels = np.maximum(levels, _nipple(x, y) * np.exp(np.maximum(depth - 1, 0) / -8))
    stroma = stroma_pattern(rng, shape, spacing_mm, _towards_nipple)
    stroma *= resized(np.minimum(depth / 4, 1) * (1 - 0.4 * muscle), shape)
    return np.asarray(resized(blur(levels, 0.5), shape) + stroma)


def _towards_nipple(positions: Array) -> Array:
    run, rise = (_NIPPLE + np.array([4, 1]) - positions).T
    return np.asarray(np.arctan2(rise, run))


def _along_muscle(positions: Array) -> Array:
    run, rise = (np.array([75, -75]) - positions).T
    return np.asarray(np.arctan2(rise, run))


def _step(distance: Array, softness: float) -> Array:
    return np.asarray(0.5 + 0.5 * np.tanh(distance / softness))


def _depth_below_skin(grid: GridShape, pitch: float) -> Array:
    line = _OUTLINE
    # Chaikin's corner cutting converges on a smooth spline.
    for _ in range(5):
        line = np.stack([3 * line[:-1] + line[1:], line[:-1] + 3 * line[1:]], axis=1).reshape(-1, 2) / 4
    polygon = np.vstack([line, [(-20, 240), (-20, -25)]]) / pitch
    depth = depths(polygon_mask(grid, polygon), Accuracy.EXACT)
    return np.asarray(np.maximum(blur(depth, 2.5) - 2, 0) * pitch)


def _depth_in_muscle(x: Array, y: Array) -> Array:
    down = y / _PECTORAL_LENGTH_MM
    return np.asarray(_PECTORAL_WIDTH_MM * (1 - 0.6 * down - 0.4 * down**2) - x)


def _gland_extent(x: Array, y: Array, depth: Array, from_nipple: Array) -> Array:
    """A cone behind the nipple with a tail to the axilla. Fat parts it from the skin but at the areola."""
    body = np.hypot((x - 80) / 46, (y - 137) / 42)
    tail = np.hypot((x - 58 - 0.35 * (y - 95)) / 18, (y - 95) / 42)
    cone = np.maximum(_step(1 - body, 0.45), 0.68 * _step(1 - tail, 0.5))
    return np.asarray(cone * _step(depth + 2 - 13 * (1 - np.exp(-((from_nipple / 17) ** 2))), 3))


def _nipple(x: Array, y: Array) -> Array:
    across, down = x - float(_NIPPLE[0]), y - float(_NIPPLE[1])
    out, along = across + 0.15 * down, down - 0.15 * across
    profile = 4.6 * np.exp(-((along / 5.6) ** 4)) + 1.6 * np.exp(-((along / 10) ** 2)) - 1.2 - along**2 / 90
    return np.asarray(1150 * np.tanh(np.maximum(profile - out, 0) / 2.2) ** 0.6 * _step(out + 5, 2))


def _lymph_node(x: Array, y: Array) -> Array:
    """A normal axillary node: a bean with a fatty hilum."""

    def ovoid(middle_x: float, half_width: float, half_length: float) -> Array:
        inside = 1 - ((x - middle_x + 0.3 * (y - 30)) / half_width) ** 2 - ((y - 30) / half_length) ** 2
        return np.asarray(np.sqrt(np.maximum(inside, 0)))

    return np.asarray(blur(np.maximum(270 * ovoid(24, 3, 5) - 190 * ovoid(25.2, 2, 2.8), 0), 1.5))


def _vessels(rng: Generator, grid: GridShape, pitch: float) -> Array:
    """Veins that wind from the axilla and the chest wall towards the areola, and thin as they go."""
    shadows = np.zeros(grid, np.float32)
    for starts, width_mm in (([(38, -5), (-3, 170)], 1.7), ([(14, -4), (52, -3), (-4, 112), (-3, 150)], 1.0)):
        courses = []
        for start in starts:
            heading = unit(np.array([*(_NIPPLE - (18, 0) - start), 0]))
            # Drawn small and enlarged, since a vein winds more slowly than a duct.
            courses.append(start + 2.6 * wandering_path(rng, heading, 44, pitch / 2.6, 0.36)[:, :2])
        fading = np.tile(np.linspace(1, 0, len(courses[0])) ** 0.6, len(courses))
        sigma = width_mm / 2.8 / pitch
        lines = splat_points(grid, np.concatenate(courses) / pitch, fading * 2.5 * sigma)
        shadows += 170 * width_mm**0.5 * blur(lines, sigma)
    return shadows
