"""A cluster as a small square picture in which its calcifications can be seen.

Grain is as bright as faint calcium, so no grey scale can show one without the other. The tissue is therefore drawn
dimly, and the pixels at each mark are raised. Their shapes are the image's own.
"""

import io
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
from PIL import Image
from PIL.JpegImagePlugin import JpegImageFile

from calcmap.core.arrays import Array
from calcmap.core.imaging.patch import Patch, blur
from calcmap.core.marks.model import Calcification, Cluster
from calcmap.core.opencv.filters import gaussian_blur
from calcmap.core.opencv.morphology import Accuracy, depths, dilated, disc
from calcmap.core.opencv.polygons import polygon_mask
from calcmap.core.opencv.resampling import Edge, Interpolation, resized, warped

THUMBNAIL_SIDE = 160
GROUND = 22  # the grey of flat tissue, and of what lies beyond the crop

_SMALLEST_FIELD_MM, _MARGIN_MM, _MARGIN_SHARE = 6.0, 0.6, 0.11
_MOST_SAMPLES = 640
_SPECK_PX = 2.0  # the least that the usual calcification is drawn
_GRAIN_MM, _BACKGROUND_MM, _HALO_MM = 0.06, 0.6, 0.2
# Greys above the ground, by height over the background in SDs of the tissue. Grain stays dim; a speck that the
# detector has missed, but that no grain could be, still shows.
_UNMARKED = (-4, 0, 3, 5, 10, 20), (-12, 0, 16, 30, 95, 170)
# The peak of a marked calcification, likewise. The faintest is plain to see, and still fainter than the densest.
_MARKED = (2, 4, 8, 16), (110, 150, 205, 233)


@dataclass(frozen=True)
class FieldOfView:
    """A square of an image, in millimetres from the middle of its first pixel."""

    left: float
    top: float
    side: float


def field_of(patch: Patch, cluster: Cluster) -> FieldOfView:
    """Round the calcifications, with room for a badge in each corner; with none, round the drawn region."""
    outlines = [c.outline for c in cluster.calcifications] or [cluster.region.points]
    points = np.concatenate(outlines) * (patch.spacing.x, patch.spacing.y)
    low, high = points.min(axis=0), points.max(axis=0)
    side = max(float((high - low).max()) * (1 + 2 * _MARGIN_SHARE) + 2 * _MARGIN_MM, _SMALLEST_FIELD_MM)
    left, top = ((low + high - side) / 2).tolist()
    return FieldOfView(left, top, side)


def draw_tile(patch: Patch, cluster: Cluster, side_px: int, field: FieldOfView | None = None) -> Array:
    """(side_px, side_px), of 8 bits."""
    field, spacing = field or field_of(patch, cluster), np.array([patch.spacing.x, patch.spacing.y])
    count = max(side_px, min(round(field.side / spacing.min()), _MOST_SAMPLES))
    step = field.side / count
    first = np.array([field.left, field.top]) + step / 2
    values, shown = _resampled(patch, first, step, count)
    marks = _marks(cluster.calcifications, spacing / step, first / step, max(_HALO_MM / step, 1.5), count)
    heights = _heights(values, shown, marks, step)
    tissue, calcium = np.interp(heights, *_UNMARKED) + _shading(values, shown, step), np.zeros_like(heights)
    for area, nearness in marks:
        own = heights[area]
        peak = max(float(own[nearness > 0.9].max(initial=0)), 1.0)
        # Its foot is cut off, or the grain round a faint one would be raised with it.
        raised = np.interp(peak, *_MARKED) * np.clip(1.3 * own / peak - 0.3, 0, 1) * nearness
        calcium[area] = np.maximum(calcium[area], raised)
    # In a wide field a speck would be smaller than a pixel, so all are widened alike.
    sizes_mm = [np.ptp(np.array(c.outline) * spacing, axis=0).min() for c in cluster.calcifications]
    speck_mm = max(float(np.median(sizes_mm or 0)), 1.5 * spacing.max())
    if (widening := round((_SPECK_PX * field.side / side_px - speck_mm) / step / 2)) > 0:
        calcium = dilated(calcium, disc(2 * widening + 1))
    greys = np.where(calcium > 1, np.maximum(calcium, tissue), tissue)
    return shrunk_tile(np.clip(GROUND + greys * shown, 0, 255).round().astype(np.uint8), side_px)


def shrunk_tile(tile: Array, side_px: int) -> Array:
    """By a mean of high powers, in which one bright pixel outweighs its neighbours. A smaller tile stays as it is."""
    if max(tile.shape) <= side_px:
        return tile
    size = [max(1, round(side_px * length / max(tile.shape))) for length in tile.shape[::-1]]
    powers = resized(np.take(_EIGHTH_POWERS, tile), size, Interpolation.AREA)
    return np.asarray(np.rint(np.sqrt(np.sqrt(np.sqrt(powers)))), np.uint8)


_EIGHTH_POWERS = np.arange(256, dtype=np.float32) ** 8

_Mark = tuple[tuple[slice, slice], Array]  # where it is, and from 1 inside its outline to 0 beyond its halo


def _resampled(patch: Patch, first: Array, step: float, count: int) -> tuple[Array, Array]:
    """(count, count) samples `step` mm apart, and which of them lie in the crop's tissue."""
    spacing = np.array([patch.spacing.x, patch.spacing.y])
    steps, start = step / spacing, first / spacing - (patch.box.x0, patch.box.y0)
    # Only the field is converted and smoothed: a crop may be far larger.
    x0, y0 = np.clip(start - 3 * steps - 4, 0, np.array(patch.levels.shape[::-1]) - 1).astype(int)
    x1, y1 = np.maximum(start + (count + 3) * steps + 4, (x0 + 1, y0 + 1)).astype(int)
    levels, to_patch = patch.levels[y0:y1, x0:x1], np.column_stack([np.diag(steps), start - (x0, y0)])
    sigmas = np.maximum(_GRAIN_MM / spacing, 0.4 * steps)
    smooth = gaussian_blur(levels.astype(np.float32), *sigmas)
    values = warped(smooth, to_patch, (count, count), Interpolation.CUBIC, Edge.MIRRORED)
    x, y = (start[:, None] + steps[:, None] * np.arange(count)).round()
    return values, ((y >= 0) & (y < patch.box.height))[:, None] & (x >= 0) & (x < patch.box.width)


def _marks(marked: tuple[Calcification, ...], scale: Array, first: Array, halo: float, count: int) -> list[_Mark]:
    marks = []
    for calcification in marked:
        outline = np.array(calcification.outline) * scale - first
        (x0, y0), (x1, y1) = np.clip([outline.min(axis=0) - halo, outline.max(axis=0) + halo + 2], 0, count).astype(int)
        if x0 < x1 and y0 < y1:
            gaps = depths(~polygon_mask((y1 - y0, x1 - x0), outline - (x0, y0)), Accuracy.ROUGH)
            marks.append((np.s_[y0:y1, x0:x1], np.minimum(1.5 - 1.5 * np.minimum(gaps, halo) / halo, 1)))
    return marks


def _heights(values: Array, shown: Array, marks: list[_Mark], step: float) -> Array:
    """Over the tissue round about, in its SDs. The marks are left out of both, or a large one would flatten itself."""
    tissue = shown.astype(np.float32)
    for area, nearness in marks:
        tissue[area] *= nearness == 0
    values, reach = values - values.mean(), max(_BACKGROUND_MM, 2.5 * step)
    sums, weights = (
        blur(each, reach, step) + 1e-3 * blur(each, 4 * reach, step) for each in (values * tissue, tissue + 1e-9)
    )
    detail = values - sums / weights
    size = np.abs(detail)
    usual = float(np.median(size[::3, ::3][tissue[::3, ::3] > 0])) if tissue[::3, ::3].any() else 0.0
    # Grain and the edges of skin or film are stronger in some places than in others.
    nearby = blur(size * tissue, 2 * reach, step) / (blur(tissue, 2 * reach, step) + 0.05)
    return np.asarray(detail / np.maximum(1.25 * nearby, 1.48 * usual + 1e-3))


def _shading(values: Array, shown: Array, step: float) -> Array:
    """A hint of the densities round the cluster."""
    broad = blur(values, max(0.3, step), step)
    low, middle, high = np.percentile(broad[::4, ::4][shown[::4, ::4]] if shown[::4, ::4].any() else 0, [5, 50, 95])
    return np.asarray(15 * np.tanh((broad - middle) / (0.7 * (high - low) + 1e-3)), np.float32)


def thumbnail(patch: Patch, cluster: Cluster) -> bytes:
    """The tile that a library stores, as a JPEG."""
    out = io.BytesIO()
    Image.fromarray(draw_tile(patch, cluster, THUMBNAIL_SIDE)).save(out, "JPEG", quality=88)
    return out.getvalue()


def thumbnail_pixels(jpeg: bytes) -> Array:
    """Black where the bytes are no thumbnail: they may come from a stranger's file."""
    with suppress(OSError, SyntaxError, ValueError):  # Pillow calls a wrong header a SyntaxError
        image = JpegImageFile(io.BytesIO(jpeg))
        if max(image.size) <= THUMBNAIL_SIDE:
            return np.asarray(image.convert("L"))
    return np.zeros((1, 1), np.uint8)
