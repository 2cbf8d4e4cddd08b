"""Images on another grid."""

from collections.abc import Sequence
from enum import IntEnum

import cv2

from calcmap.core.arrays import Array


class Interpolation(IntEnum):
    NEAREST = cv2.INTER_NEAREST
    LINEAR = cv2.INTER_LINEAR
    CUBIC = cv2.INTER_CUBIC
    AREA = cv2.INTER_AREA  # the mean of all that a new pixel covers; for shrinking by `resized`


class Edge(IntEnum):
    """What lies beyond an image."""

    MIRRORED = cv2.BORDER_REFLECT
    REPEATED = cv2.BORDER_REPLICATE


def resized(values: Array, size: Sequence[int], interpolation: Interpolation) -> Array:
    return cv2.resize(values, size, interpolation=interpolation)


def warped(values: Array, to_source: Array, size: Sequence[int], interpolation: Interpolation, edge: Edge) -> Array:
    """`to_source` (2, 3) takes the x, y and 1 of each new pixel to its place in `values`."""
    return cv2.warpAffine(values, to_source, size, flags=interpolation | cv2.WARP_INVERSE_MAP, borderMode=edge)
