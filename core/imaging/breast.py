"""Where the breast is, without the air, the film's edges and the labels that lie in it."""

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.imaging.geometry import MAX_SIDE_MM, Box, Spacing
from calcmap.core.imaging.mammogram import Frame, once_for_each_frame
from calcmap.core.opencv.filters import box_blur, gaussian_blur, otsu_threshold
from calcmap.core.opencv.morphology import Accuracy, Vertices, contours, depths, dilated, disc, labelled, opened, square
from calcmap.core.opencv.polygons import area_of, polygon_mask, simplified
from calcmap.core.opencv.resampling import Interpolation, resized

MASK_MM = 0.5
_AIR_FROM_MM = 80  # a shorter image is a crop
WHOLE_IMAGE_FROM_MM = 130
_CROP_BELOW_PIXELS, _FILM_MM = 900, 260
_LONGER_THAN_A_CROP_MM = 160
_THIN_PARTS_MM = 25


@once_for_each_frame
def _overview(frame: Frame, spacing: Spacing) -> Array:
    rows, columns = frame.pixels.shape
    size = max(1, round(columns * spacing.x / MASK_MM)), max(1, round(rows * spacing.y / MASK_MM))
    step = max(1, int(MASK_MM / max(spacing.x, spacing.y) / 2))
    levels = frame.grey.analysis_table[frame.pixels[::step, ::step]]
    levels = np.maximum(levels, levels.min(initial=0xFFFF, where=levels > 0))
    return resized(levels.astype(np.float32), size, Interpolation.AREA)


@once_for_each_frame
def breast_mask(frame: Frame, spacing: Spacing) -> Array:
    """A mask of the whole frame, with pixels of about MASK_MM. A crop of tissue is breast throughout."""
    small = _overview(frame, spacing)
    threshold = _air_threshold(small) if max(small.shape) * MASK_MM >= _AIR_FROM_MM else None
    if threshold is None:
        return np.ones(small.shape, bool)
    # Edges, letters and tape are thinner than this disc, so the opening cuts them loose.
    solid = opened(small > threshold, disc(round(12 / MASK_MM) | 1), from_edges=True)
    if not (pieces := contours(solid, Vertices.TURNS)):
        return np.ones(small.shape, bool)
    # A screenshot may hold several breasts. A label is far smaller than any of them.
    largest = max(map(area_of, pieces))
    return polygon_mask(small.shape, *(piece for piece in pieces if area_of(piece) >= 0.4 * largest))


def _air_threshold(small: Array) -> float | None:
    """The level just above the air; None where the dark parts have texture, and so are fat."""
    low, high = np.percentile(small, [2, 99])
    if high <= low:
        return None
    scaled = np.clip((small - low) / (high - low), 0, 1)
    split = otsu_threshold((np.sqrt(scaled) * 255).astype(np.uint8))
    dark = scaled <= ((split + 1) / 255) ** 2
    texture = np.abs(small - box_blur(small, 5))
    if dark.all() or np.median(texture[dark]) > 0.5 * np.median(texture[~dark]):
        return None
    air = np.median(scaled[dark])
    above = min(max(4 * np.median(np.abs(scaled[dark] - air)), 0.015), (split / 255) ** 2 - air)
    return float(low + (air + max(above, 0.002)) * (high - low))


@once_for_each_frame
def tissue_mask(frame: Frame, spacing: Spacing) -> Array | None:
    """Where calcifications can lie. None for a crop, in which dark fat could pass for air."""
    length = max(frame.pixels.shape[1] * spacing.x, frame.pixels.shape[0] * spacing.y)
    if length < _AIR_FROM_MM or (mask := breast_mask(frame, spacing)).all():
        return None
    if length < _LONGER_THAN_A_CROP_MM:
        small = _overview(frame, spacing)
        structure = np.abs(box_blur(small, 3) - box_blur(small, 11))
        if mask.mean() > 0.75 or np.median(structure[~mask]) > 0.2 * np.median(structure[mask]):
            return None
    return dilated(mask, square(3))  # with the skin


def _spacing_for_a_mask(frame: Frame, spacing: Spacing | None) -> Spacing | None:
    """Where it is unknown or impossible, a large image is taken for a whole film. No length is measured by that."""
    if spacing and max(spacing.x, spacing.y) * max(frame.pixels.shape) <= MAX_SIDE_MM:
        return spacing
    longer = max(frame.pixels.shape)
    return Spacing(*(_FILM_MM / longer,) * 2) if longer >= _CROP_BELOW_PIXELS else None


@once_for_each_frame
def skin_lines(frame: Frame, spacing: Spacing | None) -> list[Array] | None:
    """Smooth polygons round all the tissue, each (n_points, 2) in stored pixels. None where there is no air."""
    if (spacing := _spacing_for_a_mask(frame, spacing)) is None or tissue_mask(frame, spacing) is None:
        return None
    small, breast = _overview(frame, spacing), breast_mask(frame, spacing)
    # The breast's mask lacks what is thin, such as the nipple and the folds by the chest wall.
    near = depths(~breast, Accuracy.FAIR) < _THIN_PARTS_MM / MASK_MM
    pieces = labelled(breast | (opened(small > _air_threshold(small), square(3)) & near))
    tissue = np.isin(pieces, np.unique(pieces[breast])).astype(np.float32)
    rows, columns = (2 * side for side in tissue.shape)
    smooth = resized(gaussian_blur(tissue, 1.5), (columns, rows), Interpolation.LINEAR) > 0.55
    scale = np.array(frame.pixels.shape[::-1]) / (columns - 1, rows - 1)
    return [simplified(line, 0.8) * scale - 0.5 for line in contours(smooth, Vertices.TURNS)]


@once_for_each_frame
def label_free_mask(frame: Frame, spacing: Spacing | None) -> Array | None:
    """The breast and its skin, outside which lie labels and tape. None for a crop."""
    if (spacing := _spacing_for_a_mask(frame, spacing)) is None:
        return None
    length = max(frame.pixels.shape[1] * spacing.x, frame.pixels.shape[0] * spacing.y)
    if length < _AIR_FROM_MM:
        return None
    mask = breast_mask(frame, spacing)
    # A magnified view is as short as a large crop. What tells it from one is the air.
    if length < WHOLE_IMAGE_FROM_MM and mask.all():
        return None
    return dilated(mask, square(9))


def mask_in(box: Box, mask: Array, frame: Frame) -> Array:
    """One of these masks, for each of the frame's pixels in the box."""
    y, x = (
        np.arange(part.start, part.stop) * small // full
        for part, small, full in zip(box.slices, mask.shape, frame.pixels.shape, strict=True)
    )
    return np.asarray(mask[y][:, x])
