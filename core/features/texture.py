"""Gabor energy and Tamura's coarseness, directionality and contrast, on Petkova and Ballesteros's 5 × 5 grid."""

from functools import cache

import numpy as np
from skimage.filters import gabor_kernel

from calcmap.core.arrays import Array
from calcmap.core.opencv.filters import box_blur, correlated, gradients, magnitude
from calcmap.core.opencv.resampling import Interpolation, resized

SIDE = 256
GRID = 5
TEXTURES_SHAPE = GRID**2, 120
_CELL = 6  # a Tamura feature is a 6 × 6 picture of each region
# The columns of each feature in a region's vector.
TEXTURE_COLUMNS = {
    "gabor": slice(0, 12),
    "coarseness": slice(12, 48),
    "directionality": slice(48, 84),
    "contrast": slice(84, 120),
}


def region_textures(values: Array) -> Array:
    """25 regions by 120 values, of a lesion's pixels scaled to 256 × 256 as in the paper."""
    shrinking = values.size > SIDE**2
    image = resized(values, (SIDE, SIDE), Interpolation.AREA if shrinking else Interpolation.LINEAR)
    image = (image - image.mean()) / max(float(image.std()), 1e-6)
    gabor = np.stack([_means(energy, GRID).ravel() for energy in _gabor_energies(image)], axis=1)
    tamura = [_regions(partial) for partial in (_coarseness(image), _directionality(image), _contrast(image))]
    return np.hstack([np.log(gabor + 1e-4), *tamura]).astype(np.float16)


def _means(image: Array, side: int) -> Array:
    return resized(image, (side, side), Interpolation.AREA)


def _regions(partial: Array) -> Array:
    """Each region's 36 values, sorted: where in a region a speck falls is chance, and must not matter."""
    cells = partial.reshape(GRID, _CELL, GRID, _CELL).transpose(0, 2, 1, 3)
    return np.sort(cells.reshape(GRID**2, _CELL**2), axis=1)


@cache
def _gabor_kernels() -> list[tuple[Array, Array]]:
    """The even and odd kernel of four directions, 7 × 7 and at a wavelength of four pixels."""
    kernels = []
    for angle in np.arange(4) * np.pi / 4:
        wide = gabor_kernel(1 / 4, angle, sigma_x=1.7, sigma_y=1.7, dtype=np.complex64)
        middle = len(wide) // 2
        kernel = wide[middle - 3 : middle + 4, middle - 3 : middle + 4]
        even, odd = kernel.real, kernel.imag
        kernels.append(((even - even.mean()) / np.abs(even).sum(), odd / np.abs(odd).sum()))
    return kernels


def _gabor_energies(image: Array) -> list[Array]:
    energies = []
    for _ in range(3):
        energies += [magnitude(*(correlated(image, kernel) for kernel in pair)) for pair in _gabor_kernels()]
        image = _means(image, len(image) // 2)
    return energies


def _coarseness(image: Array) -> Array:
    """At each pixel, the exponent of the window size at which neighbouring windows differ most."""
    best, size = np.zeros_like(image), np.zeros_like(image)
    for exponent in range(1, 6):
        half = 2 ** (exponent - 1)
        mean = np.pad(box_blur(image, 2 * half + 1), half, mode="edge")
        across = np.abs(mean[half:-half, 2 * half :] - mean[half:-half, : -2 * half])
        down = np.abs(mean[2 * half :, half:-half] - mean[: -2 * half, half:-half])
        # Breast tissue gains contrast with size, so without the root the largest window would always win.
        difference = np.maximum(across, down) / np.float32(np.sqrt(half))
        size[difference > best] = exponent
        best = np.maximum(best, difference)
    return _means(size, GRID * _CELL)


def _directionality(image: Array) -> Array:
    """How far the gradients in each cell agree on one direction, from 0 to 1."""
    dx, dy = gradients(image)
    xx, yy, xy = (_means(product, GRID * _CELL) for product in (dx * dx, dy * dy, dx * dy))
    return np.asarray(np.hypot(xx - yy, 2 * xy) / (xx + yy + 1e-9))


def _contrast(image: Array) -> Array:
    """The logarithm of each cell's SD over the fourth root of its kurtosis."""
    squares = np.square(image - box_blur(image, 13))
    variance, fourth = (_means(power, GRID * _CELL) + 1e-8 for power in (squares, squares * squares))
    return np.asarray(np.log(variance / fourth**0.25))
