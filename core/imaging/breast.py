"""Where the breast is, without the air, the film's edges and the labels that lie in it."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.imaging.geometry import Box, Spacing
from calcmap.core.imaging.mammogram import Frame
from calcmap.core.imaging.patch import MAX_SIDE_MM, Patch

MASK_MM = 0.5
_AIR_FROM_MM = 80  # a shorter image is a crop
WHOLE_IMAGE_FROM_MM = 130
_CROP_BELOW_PIXELS, _FILM_MM = 900, 260
_LOCATOR_SIDE = 96
# Every change to a cluster needs the mask again.
_masks: WeakKeyDictionary[Frame, dict[Spacing | None, Array | None]] = WeakKeyDictionary()


def breast_mask(frame: Frame, spacing: Spacing) -> Array:
    """A mask of the whole frame, with pixels of about MASK_MM. A crop of tissue is breast throughout."""
    rows, columns = frame.pixels.shape
    size = max(1, round(columns * spacing.x / MASK_MM)), max(1, round(rows * spacing.y / MASK_MM))
    step = max(1, int(MASK_MM / max(spacing.x, spacing.y) / 2))
    levels = frame.grey.analysis_table[frame.pixels[::step, ::step]]
    levels = np.maximum(levels, levels.min(initial=0xFFFF, where=levels > 0))
    small = cv2.resize(levels.astype(np.float32), size, interpolation=cv2.INTER_AREA)
    threshold = _air_threshold(small) if max(size) * MASK_MM >= _AIR_FROM_MM else None
    if threshold is None:
        return np.ones(small.shape, bool)
    # Edges, letters and tape are thinner than this disc, so the opening cuts them loose.
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(12 / MASK_MM) | 1,) * 2)
    solid = cv2.morphologyEx(
        (small > threshold).view(np.uint8),
        cv2.MORPH_OPEN,
        disc,
        borderType=cv2.BORDER_CONSTANT,
        borderValue=0,
    )
    contours, _ = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if not contours:
        return np.ones(small.shape, bool)
    mask = np.zeros(small.shape, np.uint8)
    cv2.drawContours(mask, [max(contours, key=cv2.contourArea)], 0, 1, cv2.FILLED)
    return mask.view(bool)


def _air_threshold(small: Array) -> float | None:
    """The level just above the air; None where the dark parts have texture, and so are fat."""
    low, high = np.percentile(small, [2, 99])
    if high <= low:
        return None
    scaled = np.clip((small - low) / (high - low), 0, 1)
    split, _ = cv2.threshold((np.sqrt(scaled) * 255).astype(np.uint8), 0, 1, cv2.THRESH_OTSU)
    dark = scaled <= ((split + 1) / 255) ** 2
    texture = np.abs(small - cv2.blur(small, (5, 5)))
    if dark.all() or np.median(texture[dark]) > 0.5 * np.median(texture[~dark]):
        return None
    air = np.median(scaled[dark])
    above = min(max(4 * np.median(np.abs(scaled[dark] - air)), 0.015), (split / 255) ** 2 - air)
    return float(low + (air + max(above, 0.002)) * (high - low))


def label_free_mask(frame: Frame, spacing: Spacing | None, step: int = 1) -> Array | None:
    """The breast and its skin; names are burned in outside it. None for a crop, which has no labels."""
    known = _masks.setdefault(frame, {})
    if spacing not in known:
        known[spacing] = _label_free_mask(frame, spacing, step)
    return known[spacing]


def _label_free_mask(frame: Frame, spacing: Spacing | None, step: int) -> Array | None:
    if spacing is None or max(spacing.x, spacing.y) * max(frame.pixels.shape) > MAX_SIDE_MM:
        if step * max(frame.pixels.shape) < _CROP_BELOW_PIXELS:
            return None
        spacing = Spacing(*(_FILM_MM / max(frame.pixels.shape),) * 2)  # for the mask alone, never for a length
    length = max(frame.pixels.shape[1] * spacing.x, frame.pixels.shape[0] * spacing.y)
    if length < _AIR_FROM_MM:
        return None
    mask = breast_mask(frame, spacing)
    # A magnified view is as short as a large crop. What tells it from one is the air.
    if length < WHOLE_IMAGE_FROM_MM and mask.all():
        return None
    return cv2.dilate(mask.view(np.uint8), np.ones((9, 9), np.uint8)).view(bool)


def without_labels(patch: Patch, frame: Frame, mask: Array, lesion: Box) -> Patch:
    """Blacks out what lies outside a `label_free_mask`. A lesion's own box is spared."""
    y, x = (
        (np.arange(part.start, part.stop) * small // full)
        for part, small, full in zip(patch.box.slices, mask.shape, frame.pixels.shape, strict=True)
    )
    kept = mask[y][:, x]
    spared = lesion.within(patch.box)
    if spared and spared.width * spared.height < frame.pixels.size / 2:
        kept[spared.shifted(-patch.box.x0, -patch.box.y0).slices] = True
    return patch if kept.all() else replace(patch, levels=np.where(kept, patch.levels, 0).astype(np.uint16))


def locator(frame: Frame, mask: Array, lesion: Box) -> Array:
    """A small picture of what lies inside a `label_free_mask`, with the lesion boxed."""
    shrink = _LOCATOR_SIDE / max(mask.shape)
    size = max(1, round(mask.shape[1] * shrink)), max(1, round(mask.shape[0] * shrink))
    step = max(1, max(frame.pixels.shape) // (3 * _LOCATOR_SIDE))
    shown = frame.grey.display_table(frame.first_window)[frame.pixels[::step, ::step]]
    picture: Array = cv2.resize(shown, size, interpolation=cv2.INTER_AREA)
    picture *= cv2.resize(mask.view(np.uint8), size, interpolation=cv2.INTER_NEAREST)
    picture = (picture * 0.7).astype(np.uint8)
    scale = np.array(size) / frame.pixels.shape[::-1]
    corners = (np.array([(lesion.x0, lesion.y0), (lesion.x1, lesion.y1)]) * scale + [[-1], [1]]).astype(int)
    return np.asarray(cv2.rectangle(picture, corners[0].tolist(), corners[1].tolist(), 255))
