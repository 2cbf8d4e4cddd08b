"""A patch as an 8-bit picture, windowed on its lesion."""

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.imaging.geometry import Box
from calcmap.core.imaging.greyscale import Voi
from calcmap.core.imaging.patch import Patch
from calcmap.core.opencv.filters import to_eight_bits


def _own_box(patch: Patch, lesion: Box) -> Box:
    return (lesion.within(patch.box) or patch.box).shifted(-patch.box.x0, -patch.box.y0)


def lesion_window(patch: Patch, lesion: Box) -> Voi:
    """From the lesion's darkest tissue to just over its brightest speck, so that no calcification burns out."""
    levels = patch.levels[_own_box(patch, lesion).slices]
    step = max(1, max(levels.shape) // 256)
    low, high = float(np.percentile(levels[::step, ::step], 0.5)), float(levels.max())
    span = max(high - low, 1)
    return Voi.between("Lesion", low - 0.06 * span, high + 0.02 * span)


def picture(patch: Patch, lesion: Box) -> Array:
    """The whole patch at its own resolution."""
    window = lesion_window(patch, lesion)
    gain = 255 / window.width
    return to_eight_bits(patch.levels, gain, 127.5 - gain * window.centre)
