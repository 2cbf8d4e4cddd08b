"""Morphology, and the pieces of a mask. Masks are boolean; the morphology takes grey values too."""

from enum import IntEnum
from functools import cache

import cv2
import numpy as np

from calcmap.core.arrays import Array


class Accuracy(IntEnum):
    """Of a distance. The rougher ones are chains of steps within 3 × 3 or 5 × 5 pixels."""

    ROUGH = cv2.DIST_MASK_3  # within 5%
    FAIR = cv2.DIST_MASK_5  # within 2%
    EXACT = cv2.DIST_MASK_PRECISE  # twice as fast as SciPy only on a large mask


class Vertices(IntEnum):
    """Which of the pixels along a contour are kept."""

    ALL = cv2.CHAIN_APPROX_NONE
    TURNS = cv2.CHAIN_APPROX_SIMPLE  # the same polygon, without the points along its straight sides
    DOMINANT = cv2.CHAIN_APPROX_TC89_L1  # Teh and Chin's, which cut across the steps of a slanted side


def _numbers(image: Array) -> Array:
    return image.view(np.uint8) if image.dtype == bool else image


@cache
def disc(side: int) -> Array:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side))


@cache
def square(side: int) -> Array:
    return np.ones((side, side), np.uint8)


def dilated(image: Array, footprint: Array) -> Array:
    return cv2.dilate(_numbers(image), footprint).view(image.dtype)


def eroded(image: Array, footprint: Array, from_edges: bool = False) -> Array:
    """With `from_edges`, all beyond the image counts as zero. Otherwise it plays no part."""
    if from_edges:
        return cv2.erode(_numbers(image), footprint, borderType=cv2.BORDER_CONSTANT, borderValue=0).view(image.dtype)
    return cv2.erode(_numbers(image), footprint).view(image.dtype)


def opened(image: Array, footprint: Array, from_edges: bool = False) -> Array:
    return dilated(eroded(image, footprint, from_edges), footprint)


def closed(image: Array, footprint: Array) -> Array:
    return eroded(dilated(image, footprint), footprint)


def depths(mask: Array, accuracy: Accuracy) -> Array:
    """The distance from each pixel to the nearest one outside the mask."""
    return cv2.distanceTransform(_numbers(mask), cv2.DIST_L2, accuracy)


def labelled(mask: Array) -> Array:
    """The number of each pixel's piece, with 0 outside the mask. Pixels that touch at a corner are joined."""
    return cv2.connectedComponents(_numbers(mask))[1]


def components(mask: Array) -> tuple[Array, Array]:
    """What `labelled` gives, and (1 + n_pieces, 5): the x, y, width, height and area for each number."""
    _, labels, measures, _ = cv2.connectedComponentsWithStats(_numbers(mask))
    return labels, measures


def bounding_box(mask: Array) -> tuple[int, int, int, int]:
    """Its x, y, width and height, which are all 0 for an empty mask."""
    x, y, width, height = cv2.boundingRect(_numbers(mask))
    return x, y, width, height


def contours(mask: Array, vertices: Vertices) -> list[Array]:
    """(n_points, 2) for each piece that lies in no other's hole, through the middles of its outer pixels."""
    return [contour[:, 0] for contour in cv2.findContours(_numbers(mask), cv2.RETR_EXTERNAL, vertices)[0]]
