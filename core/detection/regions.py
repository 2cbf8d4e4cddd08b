"""The marking that a user asks for: fill a region, change its sensitivity, or click on a speck."""

from dataclasses import replace

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.detection.bands import Bands
from calcmap.core.detection.large import covers, find_large
from calcmap.core.detection.outlines import Found, outline_peaks
from calcmap.core.detection.specks import candidate_peaks, score_peaks
from calcmap.core.imaging.geometry import Box, Point
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.imaging.patch import GRID_MM, Grid, Patch, cut_patch
from calcmap.core.marks.model import DEFAULT_SENSITIVITY, Calcification, Cluster, Region, as_points
from calcmap.core.opencv.morphology import dilated, square
from calcmap.core.opencv.polygons import polygon_mask, simplified

# The log-odds that a speck needs at sensitivities 0, 0.5 and 1.
_THRESHOLDS = (5.0, 0.0, -5.0)
MAX_DETECTED = 3_000
SNAP_MM = 0.5
# A large calcification that a region cuts is still outlined whole.
_OVERHANG = round(2 / GRID_MM)


def threshold(sensitivity: float) -> float:
    return float(np.interp(sensitivity, (0, 0.5, 1), _THRESHOLDS))


def mark_region(
    image: Mammogram,
    region: Region | Box,
    frame: int | None = None,
    sensitivity: float | None = DEFAULT_SENSITIVITY,
    edits_of: Cluster | None = None,
) -> Cluster:
    """A cluster of the calcifications in the region. It keeps the user's work on one that it redraws."""
    region = Region.of(region) if isinstance(region, Box) else region
    frame = image.frames.middle if frame is None else frame
    if (shown := region.box.within(image.bounds)) and shown != region.box:
        clipped = np.clip(region.points, 0, (image.columns - 1, image.rows - 1))
        region = Region(region.shape, as_points(clipped))
    old = edits_of or Cluster(region)
    inside = tuple(c for c in old.calcifications if region.contains((c.x, c.y)))
    cluster = replace(old, region=region, calcifications=inside, frame=frame, sensitivity=sensitivity)
    return detect(cut_patch(image, region.box, frame), cluster)


def detect(patch: Patch, cluster: Cluster) -> Cluster:
    """Detect again at the cluster's sensitivity. What the user added or removed stays so."""
    if cluster.sensitivity is None:
        return cluster
    grid = patch.grid()
    by_hand = tuple(c for c in cluster.calcifications if c.by_hand)
    settled = cluster.rejected + tuple((c.x, c.y) for c in by_hand)
    where = region_mask(grid, cluster.region) & grid.tissue
    found = find_calcifications(Bands(grid.values), where, threshold(cluster.sensitivity))
    detected = tuple(
        c
        for c in (in_image(grid, f) for f in found)
        if all(c.distance_mm(point, patch.spacing) > 0.05 for point in settled)
    )
    return replace(cluster, calcifications=detected + by_hand)


def region_mask(grid: Grid, region: Region) -> Array:
    return polygon_mask(grid.values.shape, grid.from_image(region.polygon))


def find_calcifications(bands: Bands, where: Array, least_score: float) -> list[Found]:
    """Every calcification whose centre lies in the mask, best first."""
    around = dilated(where, square(2 * _OVERHANG + 1))
    large = find_large(bands, around)
    peaks = candidate_peaks(bands, where)
    scores = score_peaks(bands, peaks)
    order = np.argsort(-scores)[: min(MAX_DETECTED, np.count_nonzero(scores >= least_score))]
    peaks, scores = peaks[order], scores[order]
    free = np.ones(len(peaks), bool)
    for lump in large:
        free &= ~covers(lump, peaks)
    found = [lump for lump in large if where[round(lump.centre[1]), round(lump.centre[0])]]
    return sorted([*found, *outline_peaks(bands, peaks[free], scores[free])], key=lambda f: -f.score)


def in_image(grid: Grid, found: Found) -> Calcification:
    outline = simplified(found.outline, 0.2)
    (x, y), *points = as_points(
        grid.to_image(np.vstack([found.centre, outline if len(outline) > 3 else found.outline]))
    )
    return Calcification(x, y, tuple(points), round(found.score, 2))


def outline_points(patch: Patch, points: Array, snap_mm: float = SNAP_MM) -> list[Calcification]:
    """The calcification at or near each point, however faint. Points on one large calcification share it."""
    grid = patch.grid()
    bands = Bands(grid.values)
    spots = np.clip(grid.from_image(points), 0, np.array(grid.values.shape[::-1]) - 1)
    lumps = [lump for lump in find_large(bands, np.ones(grid.values.shape, bool)) if covers(lump, spots).any()]
    for lump in lumps:
        spots = spots[~covers(lump, spots)]
    peaks = np.unique(np.array([_snapped(bands, spot, snap_mm) for spot in spots], int).reshape(-1, 2), axis=0)
    specks = outline_peaks(bands, peaks, score_peaks(bands, peaks), merge=False)
    return [replace(in_image(grid, found), by_hand=True) for found in (*lumps, *specks)]


def _snapped(bands: Bands, spot: Array, snap_mm: float) -> Array:
    """The strongest speck within reach; of two alike, the nearer."""
    reach = snap_mm / GRID_MM
    (x0, y0), (x1, y1) = (
        np.maximum(np.floor(spot - reach), 0).astype(int),
        np.ceil(spot + reach).astype(int) + 1,
    )
    strength = np.maximum(bands.fine_contrast[y0:y1, x0:x1], bands.medium_contrast[y0:y1, x0:x1])
    y, x = np.indices(strength.shape)
    distance = np.hypot(x + x0 - spot[0], y + y0 - spot[1]) / reach
    is_peak = (strength >= dilated(strength, square(3))) & (distance <= 1)
    best = np.argmax(np.where(is_peak, np.log1p(np.maximum(strength, 0)) - distance**2, -10 - distance))
    return np.array([x.flat[best] + x0, y.flat[best] + y0])


def toggle_calcification(image: Mammogram, cluster: Cluster, point: Point, reach_mm: float = 0.15) -> Cluster:
    """What a click does: remove the calcification under it, or else add the speck beside it."""
    spacing = image.known_spacing()
    if marked := cluster.calcification_at(point, spacing, reach_mm):
        return cluster.removing(marked)
    patch = cut_patch(image, Box.between(*point, *point), cluster.frame, margin_mm=14)
    speck = outline_points(patch, np.array([point]))[0]
    if cluster.calcification_at((speck.x, speck.y), spacing, 0):  # the snap led to one that is marked already
        speck = outline_points(patch, np.array([point]), snap_mm=GRID_MM)[0]
    return cluster.adding(speck)
