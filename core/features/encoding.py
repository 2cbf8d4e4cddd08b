"""A cluster's picture as the image encoder sees it: what no list of measurements holds."""

from functools import cache
from importlib.resources import files

import cv2
import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.encoder.running import PATCH, tokens_of

_TOKENS_A_SIDE, _MOST_TOKENS_A_SIDE = 14, 37
_BACKGROUND_PIXELS = 5.0
_UNMARKED_WEIGHT = 0.002


def encode(values: Array, outlines: list[Array], confidence: Array) -> Array:
    """`values` are the region's samples on the grid, and `outlines` are counted from its corner."""
    return np.asarray(pooled_tokens(values, outlines, confidence) @ _basis())


def pooled_tokens(values: Array, outlines: list[Array], confidence: Array) -> Array:
    """The token of the whole region, and the mean of those that hold calcifications."""
    shape = np.array(values.shape[::-1])
    # The region keeps its proportions. A large one is seen coarsely, as a reader steps back from it.
    tokens = np.clip(np.rint(shape * _TOKENS_A_SIDE / np.sqrt(shape.prod())), 2, _MOST_TOKENS_A_SIDE).astype(int)
    zoom = tokens * PATCH / shape
    method = cv2.INTER_AREA if zoom.prod() < 1 else cv2.INTER_CUBIC
    picture: Array = cv2.resize(values, (tokens * PATCH).tolist(), interpolation=method)

    calcium = np.zeros_like(picture)
    for index in np.argsort(confidence):
        cv2.fillPoly(
            calcium, [np.rint((outlines[index] + 0.5) * zoom - 0.5).astype(np.int32)], float(confidence[index])
        )
    spread = cv2.dilate(calcium, np.ones((7, 7), np.uint8))
    weights = cv2.resize(spread, tokens.tolist(), interpolation=cv2.INTER_AREA) + _UNMARKED_WEIGHT

    flips = _flips(picture)
    whole, parts = tokens_of(_detail(np.flip(picture, flips)))
    return np.concatenate([whole, np.flip(weights, flips).ravel() @ parts / weights.sum()])


def _flips(picture: Array) -> tuple[int, ...]:
    """The axes to reverse for the brighter side to lie right and below. So a mirror image is seen alike."""
    profiles = picture.mean(axis=1, dtype=float), picture.mean(axis=0, dtype=float)
    return tuple(axis for axis, profile in enumerate(profiles) if profile @ np.linspace(-1, 1, len(profile)) < 0)


def _detail(picture: Array) -> Array:
    """Without the background, and in units of its own variation, so that no grey scale or exposure shows."""
    detail = picture - cv2.GaussianBlur(picture, (0, 0), _BACKGROUND_PIXELS)
    return np.asarray(0.4 + np.arcsinh(detail / (3 * np.abs(detail).mean() + 1e-3)) / 4, np.float32)


@cache
def _basis() -> Array:
    """The directions that tell lesions apart, and not two pictures of one. See packaging/train_encoding_basis.py."""
    with (files("calcmap.resources") / "encoding_basis.npz").open("rb") as file, np.load(file) as saved:
        return np.asarray(saved["basis"], np.float32)
