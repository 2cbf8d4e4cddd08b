"""Filters and conversions of grey values. Unless one says otherwise, an image is mirrored about its outer pixels."""

from math import ceil

import cv2
import numpy as np

from calcmap.core.arrays import Array


def gaussian_blur(values: Array, sigma: float, sigma_y: float | None = None) -> Array:
    """Sigmas are in pixels. With `sigma_y`, `sigma` is for x alone."""
    return cv2.GaussianBlur(values, (0, 0), sigmaX=sigma, sigmaY=sigma_y or sigma)


def short_gaussian_blur(values: Array, sigma: float) -> Array:
    """It reads three sigmas to each side instead of four, and mirrors the image about its very edge."""
    width = 2 * ceil(3 * sigma) + 1
    return cv2.GaussianBlur(values, (width, width), sigma, borderType=cv2.BORDER_REFLECT)


def box_blur(values: Array, side: int) -> Array:
    return cv2.blur(values, (side, side))


def median_blur(values: Array) -> Array:
    """Of 3 × 3 pixels, with the outer pixels repeated."""
    return cv2.medianBlur(values, 3)


def correlated(values: Array, kernel: Array) -> Array:
    return cv2.filter2D(values, -1, kernel)


def gradients(values: Array) -> tuple[Array, Array]:
    """Sobel's slopes along x and along y, which are eight times the change from one pixel to the next."""
    return cv2.Sobel(values, -1, 1, 0), cv2.Sobel(values, -1, 0, 1)


def magnitude(x: Array, y: Array) -> Array:
    return cv2.magnitude(x, y)


def rises(before: Array, after: Array, least: float) -> Array:
    """(n_points, 2): where one image of unsigned values exceeds another by more than `least`."""
    points = cv2.findNonZero(cv2.threshold(cv2.subtract(after, before), least, 1, cv2.THRESH_BINARY)[1])
    return np.zeros((0, 2), np.int32) if points is None else points.reshape(-1, 2)


def otsu_threshold(eight_bit: Array) -> float:
    """The highest value of the darker class."""
    return cv2.threshold(eight_bit, 0, 1, cv2.THRESH_OTSU)[0]


def to_eight_bits(values: Array, gain: float, offset: float) -> Array:
    """Scaled, rounded and clipped in one pass."""
    return cv2.addWeighted(values, gain, values, 0, offset, dtype=cv2.CV_8U)


def sharpened(values: Array, background: Array, gain: float) -> Array:
    """With `gain` times their difference from the background added, rounded and clipped to 16 bits."""
    return cv2.addWeighted(values, 1 + gain, background, -gain, 0, dtype=cv2.CV_16U)


def luminance(colours: Array) -> Array:
    """The grey of (rows, columns, 3) red, green and blue, in their own type."""
    return cv2.cvtColor(colours, cv2.COLOR_RGB2GRAY)


def looked_up(table: Array, codes: Array) -> Array:
    """The table's entry for each 16-bit code. OpenCV reads such codes only from version 5 on."""
    return np.asarray(cv2.LUT(codes, table) if cv2.getVersionMajor() >= 5 else np.take(table, codes, mode="wrap"))
