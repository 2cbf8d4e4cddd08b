"""Telling a negative, with white air and dark calcifications, in a format that does not record its polarity."""

from math import ceil

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.imaging.text import find_text
from calcmap.core.opencv.filters import box_blur, gaussian_blur, median_blur
from calcmap.core.opencv.morphology import dilated, square

_OVERVIEW_SIDE = 128
_LARGEST_CROP = 1200  # pixels a side
_LEAST_AIR = 0.04  # of the picture, once its plain rows and columns are gone
_FEWEST_GREYS = 40  # plain air has fewer
_CLEARLY = 1.7  # times as strong as the specks of the other polarity


def looks_negative(pixels: Array) -> bool:
    """The air decides where there is any, and otherwise the specks. In doubt, an image is a positive."""
    # Twice, for the margin of a page or a screenshot, and then for the air beyond the nipple.
    picture = _trimmed(_trimmed(pixels))
    overview = picture[:: _step(picture), :: _step(picture)].astype(np.float32)
    if min(overview.shape) < 24 or len(np.unique(overview)) < _FEWEST_GREYS:
        return False
    black, white = _air_share(-overview), _air_share(overview)
    if black >= _LEAST_AIR and black > white / 3:
        return False
    if max(pixels.shape) > _LARGEST_CROP:
        return white >= _LEAST_AIR
    if np.mean(pixels == pixels.min()) > 0.2:  # black air, which was trimmed away
        return False
    values = picture.astype(np.float32)
    if white >= 3 * _LEAST_AIR:
        return not _has_bright_specks(values, 1.2)
    # Black letters make dark specks too.
    return _has_bright_specks(-values, _CLEARLY) and not find_text(picture.astype(np.uint16))


def _step(pixels: Array) -> int:
    return ceil(int(max(pixels.shape)) / _OVERVIEW_SIDE)


def _trimmed(pixels: Array) -> Array:
    """Without the rows and columns of one grey at its edges."""
    step = _step(pixels)
    overview = pixels[::step, ::step]
    rows, columns = (np.flatnonzero(np.ptp(overview, axis=axis) > 0.03 * np.ptp(overview)) * step for axis in (1, 0))
    return pixels[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] if len(rows) and len(columns) else pixels


def _air_share(overview: Array) -> float:
    """The share of the picture that is smooth, about as bright as anything in it, and lies in its corners."""
    smooth = median_blur(overview)
    texture = box_blur(np.abs(overview - box_blur(smooth, 3)), 3)
    bright = smooth > overview.max() - 0.3 * (overview.max() - np.percentile(smooth, 3))
    if bright.all():
        return 0.0
    flat = bright & (texture <= 0.3 * np.median(texture[~bright]))
    # A little way in, past a film's edge.
    ys, xs = ((slice(side // 25, side // 6), slice(-side // 6, -side // 25)) for side in overview.shape)
    return float(flat.mean()) if any(flat[y, x].mean() > 0.6 for y in ys for x in xs) else 0.0


def _has_bright_specks(values: Array, times: float) -> bool:
    """Calcium makes bright specks, small and large, and nothing in a breast makes strong dark ones."""
    for sigma in (1.2, 2.0):
        smooth = gaussian_blur(values, sigma)
        if _speck_height(smooth, sigma) <= times * _speck_height(-smooth, sigma):
            return False
    return True


def _speck_height(smooth: Array, sigma: float) -> float:
    """How far the best peaks stand above a ring round each. The first two may be pinholes in a film."""
    radius = round(2.5 * sigma)
    x, y = np.abs(np.mgrid[-radius : radius + 1, -radius : radius + 1])
    one_step_out = np.maximum(np.hypot(x + 1, y), np.hypot(x, y + 1))
    ring = ((np.hypot(x, y) <= radius) & (one_step_out > radius)).view(np.uint8)
    heights = (smooth - dilated(smooth, ring))[radius:-radius, radius:-radius]
    peaks = heights[(heights > 0) & (heights >= dilated(heights, square(5)))]
    return float(np.sort(peaks)[-7:-2].sum())
