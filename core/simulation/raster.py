"""Adding points and spheres to a grid of pixels. Positions are (x, y), in pixels."""

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.opencv.filters import gaussian_blur

GridShape = tuple[int, int]


def splat_points(shape: GridShape, positions: Array, weights: Array) -> Array:
    """Share each weight among the four nearest pixels. Points off the grid are dropped."""
    rows, columns = shape
    x, y = positions.T
    inside = (x >= 0) & (x < columns - 1) & (y >= 0) & (y < rows - 1)
    x, y, weights = x[inside], y[inside], weights[inside]
    left, top = np.floor(x), np.floor(y)
    right_share, lower = x - left, weights * (y - top)
    corner = top.astype(np.intp) * columns + left.astype(np.intp)
    image = np.zeros(rows * columns, np.float32)
    for offset, share in ((0, weights - lower), (columns, lower)):
        np.add.at(image, corner + offset, (share * (1 - right_share)).astype(np.float32))
        np.add.at(image, corner + offset + 1, (share * right_share).astype(np.float32))
    return image.reshape(shape)


def splat_spheres(shape: GridShape, positions: Array, radii: Array, density: Array) -> Array:
    """The length of each ray's path through the spheres, in pixels, weighted by their density."""
    masses = density * (4 / 3 * np.pi) * radii**3
    reaches = np.where(radii < 1, 0, np.ceil(radii)).astype(int)
    unresolved = reaches == 0
    image = splat_points(shape, positions[unresolved], masses[unresolved])
    for reach in np.unique(reaches[~unresolved]):
        chosen = reaches == reach
        _add_resolved_spheres(image, positions[chosen], radii[chosen], masses[chosen], reach)
    return image


def blur(image: Array, sigma: float) -> Array:
    return gaussian_blur(image, sigma)


def _add_resolved_spheres(image: Array, positions: Array, radii: Array, masses: Array, reach: int) -> None:
    cells = np.rint(positions).astype(np.intp)[..., None] + np.arange(-reach, reach + 1)
    squares = ((cells - positions[..., None]) ** 2).astype(np.float32)
    clearance = radii.astype(np.float32)[:, None, None] ** 2 - squares[:, 0, None] - squares[:, 1, :, None]
    chords = np.sqrt(np.maximum(clearance, 0))
    # Scaling to the exact mass keeps a small sphere's contrast the same wherever it falls on the grid.
    chords *= (masses / chords.sum(axis=(1, 2)))[:, None, None].astype(np.float32)
    x, y = cells[:, 0, None], cells[:, 1, :, None]
    rows, columns = image.shape
    inside = (x >= 0) & (x < columns) & (y >= 0) & (y < rows)
    np.add.at(image.ravel(), (y * columns + x)[inside], chords[inside])
