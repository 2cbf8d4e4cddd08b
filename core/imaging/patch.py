"""The piece of an image that analysis reads, and the square millimetre grid that it is read on."""

from dataclasses import dataclass
from math import ceil, floor

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.breast import mask_in, tissue_mask
from calcmap.core.imaging.erasure import text_boxes, without_text
from calcmap.core.imaging.geometry import MAX_SIDE_MM, Box, Point, Spacing
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.imaging.text import box_mask
from calcmap.core.opencv.filters import gaussian_blur, short_gaussian_blur
from calcmap.core.opencv.resampling import Edge, Interpolation, resized, warped

# Context round a lesion: local noise is measured in it, and a reader needs it to judge distribution.
MARGIN_MM = 10.0
GRID_MM = 0.07


@dataclass(frozen=True, eq=False)
class Patch:
    """Pixels at their own resolution, in one fixed polarity and scale, with their place in the image."""

    levels: Array  # (rows, columns), unsigned 16-bit; calcium is bright
    spacing: Spacing
    box: Box  # in the image's pixels
    anchor: Point  # the image's centre
    tissue: Array | None = None  # (rows, columns), bool; only where some are air or were text

    def grid(self) -> "Grid":
        """Resampled to GRID_MM. The anchor keeps samples in place when the box grows or the image flips."""
        steps = np.array([GRID_MM / self.spacing.x, GRID_MM / self.spacing.y])
        corner = np.array([self.box.x0, self.box.y0])
        first = [ceil(v) for v in (corner - 0.5 - self.anchor) / steps]
        last = [floor(v) for v in (np.array([self.box.x1, self.box.y1]) + 0.5 - self.anchor) / steps]
        size = [max(b - a + 1, 1) for a, b in zip(first, last, strict=True)]
        origin = self.anchor + np.array(first) * steps
        values: Array = self.levels.astype(np.float32)
        if steps.max() > 1.2:  # average finer pixels, as a detector of the grid's size would
            sigmas = np.sqrt(np.maximum(steps**2 - 1, 1e-3) / 9)
            values = gaussian_blur(values, *sigmas)
        to_patch = np.column_stack([np.diag(steps), origin - corner])
        resampled = warped(values, to_patch, size, Interpolation.CUBIC, Edge.MIRRORED)
        if self.tissue is None:
            return Grid(resampled, origin, steps)
        tissue = warped(self.tissue.view(np.uint8), to_patch, size, Interpolation.NEAREST, Edge.MIRRORED)
        return Grid(resampled, origin, steps, tissue.view(bool))


@dataclass(frozen=True, eq=False)
class Grid:
    values: Array  # (rows, columns), float32
    origin: Array  # (2,): the image position of the first sample
    steps: Array  # (2,): image pixels from one sample to the next, in x and y
    tissue: Array | bool = True  # for each sample, whether a calcification can lie there

    def to_image(self, points: Array) -> Array:
        return np.asarray(points * self.steps + self.origin)

    def from_image(self, points: Array) -> Array:
        return np.asarray((points - self.origin) / self.steps)


def check_size(image: Mammogram) -> Spacing:
    """The image's spacing, unless that makes it larger than any mammogram."""
    spacing = image.known_spacing()
    if max(image.columns * spacing.x, image.rows * spacing.y) > MAX_SIDE_MM:
        raise CalcMapError(
            f"{image.name}: at {spacing} a pixel, the image would be over {MAX_SIDE_MM / 10:g} cm long;"
            " check the spacing"
        )
    return spacing


def cut_patch(image: Mammogram, box: Box, frame: int | None = None, margin_mm: float = MARGIN_MM) -> Patch:
    """The box and its margin, as far as the image reaches, without any burned-in text."""
    spacing = check_size(image)
    area = box.grown(margin_mm, spacing).within(image.bounds)
    if area is None or box.within(image.bounds) is None:
        raise CalcMapError(
            f"{image.name}: the box {box} lies outside the image of {image.columns} × {image.rows} pixels"
        )
    source = image.frame(frame)
    text = text_boxes(image, source, doubtful_too=False)
    levels = np.take(source.grey.analysis_table, without_text(source, text).pixels[area.slices])
    # Padding is level 0, far below the tissue of an inverted image; lift it to the darkest tissue.
    darkest = levels.min(initial=0xFFFF, where=levels > 0)
    tissue = ~box_mask(text, area)
    if not image.origin and (breast := tissue_mask(source, spacing)) is not None:
        tissue &= mask_in(area, breast, source)
    return Patch(
        np.maximum(levels, darkest) - darkest, spacing, area, image.bounds.centre, None if tissue.all() else tissue
    )


def blur(values: Array, sigma_mm: float, step_mm: float = GRID_MM) -> Array:
    """A Gaussian blur. A wide one is taken at half the resolution, for a fraction of the time."""
    sigma = sigma_mm / step_mm
    if sigma < 5 or min(values.shape) < 8:
        return short_gaussian_blur(values, sigma)
    rows, columns = values.shape
    half = resized(values, (columns // 2, rows // 2), Interpolation.LINEAR)
    return resized(blur(half, sigma_mm, 2 * step_mm), (columns, rows), Interpolation.LINEAR)
