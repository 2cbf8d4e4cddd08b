"""The raw patterns of breast tissue: power-law noise, fibrous strands and fat lobules."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from calcmap.core.arrays import Array
from calcmap.core.opencv import resampling
from calcmap.core.opencv.resampling import Interpolation
from calcmap.core.simulation.raster import GridShape, blur, splat_points, splat_spheres

# The direction of the tissue's grain, in radians, at positions (x, y) in millimetres.
Grain = Callable[[Array], Array]


@dataclass(frozen=True)
class Strands:
    """A family of strands. `scatter` is how far they stray from the grain, in radians."""

    per_cm2: float
    length_mm: float
    width_mm: float
    scatter: float


def power_law(rng: Generator, shape: GridShape, spacing_mm: float, exponent: float, largest_mm: float) -> Array:
    """Noise of unit variance whose power falls as frequency ** -exponent, below a scale of `largest_mm`."""
    from scipy.fft import next_fast_len  # slow to import

    rows, columns = (next_fast_len(side, real=True) for side in shape)
    down = np.fft.fftfreq(rows, spacing_mm).astype(np.float32)[:, None]
    across = np.fft.rfftfreq(columns, spacing_mm).astype(np.float32)
    amplitude = (down**2 + across**2 + largest_mm**-2) ** (-exponent / 4)
    spectrum = rng.standard_normal((*amplitude.shape, 2), np.float32).view(np.complex64)[..., 0]
    return standardised(np.fft.irfft2(spectrum * amplitude, (rows, columns))[: shape[0], : shape[1]])


def strands(rng: Generator, shape: GridShape, spacing_mm: float, family: Strands, grain: Grain) -> Array:
    """Gently curved lines that swell and fade, as sheets of fibrous tissue do when they turn edge on.

    A typical strand peaks near 1.
    """
    # Wide strands lose nothing on a coarser grid.
    pitch = max(spacing_mm, family.width_mm / 3.5)
    size_mm = np.array(shape[::-1]) * spacing_mm
    count = int(family.per_cm2 * size_mm.prod() / 100)
    points = int(family.length_mm / pitch)
    along = np.linspace(-1, 1, points, dtype=np.float32)

    def each(values: Array) -> Array:
        return values.astype(np.float32)[:, None]

    def wave(lowest: float, highest: float) -> Array:
        phases = each(rng.uniform(0, 2 * np.pi, count))
        return np.asarray(np.sin(each(rng.uniform(lowest, highest, count)) * along + phases))

    middles = rng.random((count, 2)) * size_mm
    headings = each(grain(middles) + rng.normal(0, family.scatter, count))
    headings = headings + each(rng.normal(0, 0.35, count)) * along + 0.2 * wave(3, 11)
    steps = each(rng.uniform(0.4, 1.3, count))
    courses = [np.cumsum(steps * component(headings), axis=1) for component in (np.cos, np.sin)]
    x, y = (
        course - course[:, [points // 2]] + each(middle / pitch)
        for course, middle in zip(courses, middles.T, strict=True)
    )
    weights = each(rng.lognormal(-0.2, 0.45, count)) * steps * (1 - along**2) * (1 + 0.45 * wave(3, 12))
    grid = (round(size_mm[1] / pitch), round(size_mm[0] / pitch))
    sigma = family.width_mm / 2.355 / pitch
    lines = splat_points(grid, np.stack([x.ravel(), y.ravel()]).T, weights.ravel() * (2.5 * sigma))
    return resized(blur(lines, sigma), shape)


def fat_lobules(rng: Generator, shape: GridShape, spacing_mm: float) -> Array:
    """Overlapping ovals of fat, long in x, whose outlines scallop the glandular tissue."""
    pitch, elongation = 0.3, 1.6
    grid = (int(shape[0] * spacing_mm / pitch), int(shape[1] * spacing_mm / pitch / elongation))
    count = grid[0] * grid[1] // 130
    radii = np.clip(rng.lognormal(np.log(2.0), 0.5, count), 0.8, 6) / pitch
    lobules = splat_spheres(grid, rng.random((count, 2)) * grid[::-1], radii, radii**-0.7)
    return standardised(resized(lobules, shape))


def resized(image: Array, shape: GridShape) -> Array:
    return resampling.resized(image, shape[::-1], Interpolation.CUBIC)


def standardised(image: Array) -> Array:
    return np.asarray((image - image.mean()) / image.std(), np.float32)
