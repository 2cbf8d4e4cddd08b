"""Marks, in the stored pixels of their image."""

from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from typing import Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.imaging.geometry import Box, Point, Spacing
from calcmap.core.lexicon import Acquisition
from calcmap.core.opencv.polygons import convex_hull, signed_distances

DEFAULT_SENSITIVITY = 0.5
MAX_CALCIFICATIONS = 20_000
MAX_CLUSTERS = 500


def as_points(array: Array | list[Point]) -> tuple[Point, ...]:
    """To a hundredth of a pixel, so that marks are the same after saving as before."""
    return tuple(map(tuple, np.round(np.asarray(array, float), 2).tolist()))


class Shape(StrEnum):
    BOX = "box"
    ELLIPSE = "ellipse"
    LASSO = "lasso"


@dataclass(frozen=True)
class Region:
    """The area round a cluster: two opposite corners of a box or an ellipse, or a lasso's vertices."""

    shape: Shape
    points: tuple[Point, ...]

    @classmethod
    def of(cls, box: Box, shape: Shape = Shape.BOX) -> Self:
        return cls(shape, ((box.x0, box.y0), (box.x1, box.y1)))

    @cached_property
    def box(self) -> Box:
        xs, ys = zip(*self.points, strict=True)
        return Box.between(min(xs), min(ys), max(xs), max(ys))

    @cached_property
    def polygon(self) -> Array:
        if self.shape is Shape.LASSO:
            return np.array(self.points, float)
        unit = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
        if self.shape is Shape.ELLIPSE:
            angles = np.linspace(0, 2 * np.pi, 64, endpoint=False)
            unit = np.column_stack([np.cos(angles), np.sin(angles)])
        return np.asarray(self.box.centre + unit * (self.box.width / 2, self.box.height / 2))

    def contains(self, point: Point) -> bool:
        return signed_distances(self.polygon, [point])[0] >= 0


@dataclass(frozen=True)
class Calcification:
    x: float
    y: float
    outline: tuple[Point, ...]
    score: float = 0.0  # the detector's log-odds
    by_hand: bool = False

    def distance_mm(self, point: Point, spacing: Spacing) -> float:
        """From the point to the outline; 0 inside it."""
        outline = (np.array(self.outline) - point) * (spacing.x, spacing.y) * 1000
        return max(0.0, -signed_distances(outline, [(0, 0)])[0] / 1000)


@dataclass(frozen=True)
class AcceptedTerm:
    term: str
    suggested: bool  # accepted from a suggestion, and so no ground truth


@dataclass(frozen=True)
class Cluster:
    region: Region
    calcifications: tuple[Calcification, ...] = ()
    frame: int = 0
    sensitivity: float | None = DEFAULT_SENSITIVITY  # None where a file gave the calcifications
    rejected: tuple[Point, ...] = ()  # detections that the user removed; they stay removed
    terms: tuple[AcceptedTerm, ...] = ()
    lesion: str = ""  # clusters that share this, in any views, are one lesion

    @property
    def edited(self) -> bool:
        return bool(self.rejected) or any(c.by_hand for c in self.calcifications)

    @cached_property
    def box(self) -> Box:
        """Round the region and every calcification: one added by hand may lie outside the region."""
        points = self.region.points + tuple((c.x, c.y) for c in self.calcifications)
        return Region(Shape.LASSO, points).box

    def size_mm(self, spacing: Spacing) -> tuple[float, float]:
        """The greatest dimension of the calcifications together, and their breadth across it."""
        if not self.calcifications:
            return 0.0, 0.0
        points = np.concatenate([c.outline for c in self.calcifications]) * (spacing.x, spacing.y)
        hull = convex_hull(points) @ (1, 1j)
        spans = (hull[:, None] - hull).ravel()
        longest = spans[np.abs(spans).argmax()]
        return float(abs(longest)), float(np.ptp((hull * np.exp(-1j * np.angle(longest))).imag))

    def calcification_at(self, point: Point, spacing: Spacing, reach_mm: float) -> Calcification | None:
        nearest = min(self.calcifications, key=lambda c: c.distance_mm(point, spacing), default=None)
        return nearest if nearest and nearest.distance_mm(point, spacing) <= reach_mm else None

    def adding(self, calcification: Calcification) -> Self:
        return replace(self, calcifications=(*self.calcifications, replace(calcification, by_hand=True)))

    def removing(self, calcification: Calcification) -> Self:
        rest = tuple(c for c in self.calcifications if c != calcification)
        return replace(self, calcifications=rest, rejected=(*self.rejected, (calcification.x, calcification.y)))

    def outside(self, boxes: tuple[Box, ...]) -> Self:
        """Without the marks in these boxes of erased text, as their outlines would spell it."""
        if not boxes:
            return self
        erased = [Region.of(box) for box in boxes]
        kept = tuple(c for c in self.calcifications if not any(region.contains((c.x, c.y)) for region in erased))
        return self if len(kept) == len(self.calcifications) else replace(self, calcifications=kept)

    def moved(self, scale: Point = (1, 1), shift: Point = (0, 0)) -> Self:
        """In the pixels of a resized, then shifted, copy of its image."""

        def move(points: tuple[Point, ...]) -> tuple[Point, ...]:
            return as_points((np.array(points).reshape(-1, 2) + 0.5) * scale - 0.5 + shift)

        calcifications = []
        for c in self.calcifications:
            (x, y), *outline = move(((c.x, c.y), *c.outline))
            calcifications.append(replace(c, x=x, y=y, outline=tuple(outline)))
        region = Region(self.region.shape, move(self.region.points))
        return replace(self, region=region, calcifications=tuple(calcifications), rejected=move(self.rejected))


@dataclass(frozen=True)
class Marks:
    """All the clusters of one image, and enough about the image to refuse any other."""

    fingerprint: str
    rows: int
    columns: int
    spacing: Spacing | None
    clusters: tuple[Cluster, ...] = ()
    acquisition: Acquisition | None = None
    negative: bool | None = None  # the user's word on the image's polarity
