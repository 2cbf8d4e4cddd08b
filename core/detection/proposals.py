"""The search of a whole image for calcifications, and for the clusters that they form."""

from dataclasses import dataclass

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.detection.bands import Bands
from calcmap.core.detection.regions import find_calcifications, in_image
from calcmap.core.imaging.breast import MASK_MM, breast_mask
from calcmap.core.imaging.geometry import Box, Spacing
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.imaging.patch import cut_patch
from calcmap.core.marks.model import Calcification
from calcmap.core.opencv.morphology import bounding_box, eroded, square
from calcmap.core.progress import in_parallel

# Weaker proposals are not offered: from this score, a normal breast has well under one.
OFFERED_FROM = 2.5
_LEAST_SCORE = -1.0
_SKIN_MM = 1.0
_NEIGHBOUR_MM = 3.0
_JOINED_WITHIN_MM, _RIDGE_DENSITY = 7.0, 5.0
_STRIP_MM = 35.0


@dataclass(frozen=True)
class Proposal:
    box: Box
    score: float


@dataclass(frozen=True)
class Survey:
    calcifications: tuple[Calcification, ...]  # best first
    proposals: tuple[Proposal, ...]  # best first


def survey(image: Mammogram, frame: int | None = None) -> Survey:
    spacing = image.known_spacing()
    mask = breast_mask(image.frame(frame), spacing)
    if not mask.all():
        mask = eroded(mask, square(2 * round(_SKIN_MM / MASK_MM) + 1), from_edges=True)
    # Strips are cut to the breast, fit in the processor's cache, and run side by side.
    height = round(_STRIP_MM / MASK_MM)
    strips = in_parallel(lambda top: _search_strip(image, frame, mask, top, height), range(0, len(mask), height))
    found = sorted((c for strip in strips for c in strip), key=lambda c: -c.score)
    return Survey(tuple(found), tuple(propose(found, spacing, image.bounds)))


def _search_strip(image: Mammogram, frame: int | None, mask: Array, top: int, height: int) -> list[Calcification]:
    x, y, width, rows = bounding_box(mask[top : top + height])
    if not width:
        return []
    scale = np.array([image.columns / mask.shape[1], image.rows / mask.shape[0]])
    box = Box.between(*(np.array([x, top + y]) * scale), *(np.array([x + width, top + y + rows]) * scale))
    grid = cut_patch(image, box, frame, margin_mm=6).grid()
    column, row = (
        np.clip((grid.origin[axis] + np.arange(count) * grid.steps[axis] + 0.5) / scale[axis], 0, limit - 1).astype(int)
        for axis, count, limit in zip((0, 1), grid.values.shape[::-1], mask.shape[::-1], strict=True)
    )
    where = mask[row][:, column] & ((row >= top) & (row < top + height))[:, None] & grid.tissue
    found = find_calcifications(Bands(grid.values), np.ascontiguousarray(where), _LEAST_SCORE)
    return [in_image(grid, f) for f in found]


def propose(calcifications: list[Calcification], spacing: Spacing, bounds: Box) -> list[Proposal]:
    """Climb to the peaks of the density of likely calcifications; those that reach one summit are a cluster."""
    if not calcifications:
        return []
    from scipy.spatial import KDTree  # slow to import, and marking a box does not need it

    centres = np.array([(c.x, c.y) for c in calcifications])
    points = centres * (spacing.x, spacing.y)
    # Capped, so that one bright thing, such as a metal marker, is never a cluster by itself.
    weights = np.clip((np.array([c.score for c in calcifications]) - _LEAST_SCORE) / 3, 0, 2.5)
    neighbours = KDTree(points).query_ball_point(points, 2 * _NEIGHBOUR_MM)
    gaps = [np.linalg.norm(points[near] - point, axis=1) for near, point in zip(neighbours, points, strict=True)]
    density = np.array(
        [weights[near] @ np.exp(-0.5 * (gap / _NEIGHBOUR_MM) ** 2) for near, gap in zip(neighbours, gaps, strict=True)]
    )
    summit = np.arange(len(points))
    for index in np.argsort(-density):
        near = np.array(neighbours[index])
        summit[index] = summit[near[np.argmax(density[near])]]
    # Each peak's own calcifications, without the stragglers at its foot.
    belongs = density >= 0.3 * density[summit]
    belongs &= np.bincount(summit[belongs], minlength=len(points))[summit] >= 3
    # A wide lesion has several peaks. They are one where a ridge of dense calcifications runs between them.
    lesion, dense = summit.copy(), np.flatnonzero(belongs & (density >= _RIDGE_DENSITY))
    for first, second in dense[KDTree(points[dense]).query_pairs(_JOINED_WITHIN_MM, output_type="ndarray")]:
        if lesion[first] != lesion[second]:
            lesion[lesion == lesion[second]] = lesion[first]
    proposals = []
    for number in np.unique(lesion[belongs]):
        members = np.flatnonzero(belongs & (lesion == number))
        outlines = np.concatenate([calcifications[member].outline for member in members])
        box = Box.between(*outlines.min(axis=0), *outlines.max(axis=0)).grown(1.0, spacing)
        proposals.append(Proposal(box.within(bounds) or bounds, round(float(density[summit[members]].max()), 2)))
    return sorted(proposals, key=lambda proposal: -proposal.score)
