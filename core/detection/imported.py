"""A marks file onto an image: checked against it, with points outlined and outlines searched."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.detection.proposals import survey
from calcmap.core.detection.regions import mark_region, outline_points
from calcmap.core.errors import CalcMapError, accessing
from calcmap.core.imaging.geometry import Box, Point
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.imaging.patch import cut_patch
from calcmap.core.marks.document import read_marks
from calcmap.core.marks.formats.drawing import Drawing, DrawnCluster
from calcmap.core.marks.formats.registry import read_drawing
from calcmap.core.marks.model import Cluster, Region, Shape, as_points

MAX_BYTES = 200 * 2**20
_SNAP_MM = 0.25
_POINTS_FOR_EVIDENCE = 5


class OtherScaleError(CalcMapError):
    """The marks seem to be of a resized copy of the image. Nothing is rescaled until the user agrees."""

    def __init__(self, path: Path, reason: str, scale: Point) -> None:
        factor = f"{scale[0]:.5g}" if np.isclose(*scale, rtol=2e-3) else f"{scale[0]:.5g},{scale[1]:.5g}"
        when = "to use them all the same" if factor == "1" else "if this image is a resized copy"
        super().__init__(f"{path}: {reason}; {when}, use --rescale {factor}")
        self.reason, self.scale = reason, scale


def load_clusters(path: Path, image: Mammogram, rescale: Point | None = None) -> tuple[Cluster, ...]:
    """The clusters in a marks file of any format. `rescale` multiplies its x and y."""
    image.known_spacing()
    with accessing(path, "cannot be read as marks"):
        if path.stat().st_size > MAX_BYTES:
            raise CalcMapError(f"the file is larger than {MAX_BYTES // 2**20} MB")
        if path.suffix.lower() == ".json":
            return _own_clusters(path, image, rescale)
        drawing = read_drawing(path, image)
        if rescale is None:
            _check_size(path, image, drawing.size)
        figures = [figure.rescaled(rescale or (1, 1)) for figure in drawing.clusters]
        outside = _outside(np.vstack([figure.coordinates for figure in figures]), image)
        clusters = () if outside else tuple(_cluster_of(figure, image) for figure in figures)
        doubtful = rescale is None and drawing.size is None and not _on_specks(clusters)
        if doubtful and (scale := _scale_that_fits(drawing, image)):
            raise OtherScaleError(path, outside or "the points miss this image’s calcifications", (scale, scale))
        if outside:
            raise CalcMapError(outside)
        if doubtful and sum(len(figure.points) for figure in figures) >= _POINTS_FOR_EVIDENCE:
            raise OtherScaleError(path, "the points miss this image’s calcifications, and may be another’s", (1, 1))
        return clusters


def _own_clusters(path: Path, image: Mammogram, rescale: Point | None) -> tuple[Cluster, ...]:
    marks = read_marks(path)
    if rescale is None and marks.fingerprint != image.fingerprint:
        _check_size(path, image, (marks.columns, marks.rows))
        raise OtherScaleError(path, "these marks belong to another image of the same size", (1, 1))
    clusters = tuple(cluster.moved(rescale) for cluster in marks.clusters) if rescale else marks.clusters
    for cluster in clusters:
        outlines = [point for c in cluster.calcifications for point in ((c.x, c.y), *c.outline)]
        if outside := _outside(np.array(cluster.region.points), image) or _outside(np.array(outlines), image, slack=20):
            raise CalcMapError(outside)
        image.frame(cluster.frame)
    return clusters


def _check_size(path: Path, image: Mammogram, size: tuple[int, int] | None) -> None:
    if size and size != (image.columns, image.rows):
        reason = f"the marks are for an image of {size[0]} × {size[1]} pixels, not {image.columns} × {image.rows}"
        scale = image.columns / size[0], image.rows / size[1]
        raise OtherScaleError(path, reason, scale) if np.isclose(*scale, rtol=0.01) else CalcMapError(reason)


def _outside(points: Array, image: Mammogram, slack: float = 1) -> str:
    """Why these points cannot be on the image; empty where they can."""
    points = points.reshape(-1, 2)
    inside = ((points >= -0.5 - slack) & (points <= np.array([image.columns, image.rows]) - 0.5 + slack)).all(axis=1)
    if inside.all():
        return ""
    x, y = points[~inside][0]
    return f"a mark at {x:.0f}, {y:.0f} lies outside the image of {image.columns} × {image.rows} pixels"


def _cluster_of(figure: DrawnCluster, image: Mammogram) -> Cluster:
    frame = image.frames.middle if figure.frame is None else figure.frame
    if figure.frame is None and image.frames.count > 1:
        raise CalcMapError(f"the marks do not say which of the {image.frames.count} frames they are on")
    if figure.outline is not None:
        region = Region(Shape.LASSO, as_points(figure.outline))
        if not len(figure.points):
            return mark_region(image, region, frame)
    else:
        around = Box.between(*figure.points.min(axis=0), *figure.points.max(axis=0)).grown(2, image.known_spacing())
        region = Region.of(around.within(image.bounds) or image.bounds)
    calcifications = outline_points(cut_patch(image, region.box, frame), figure.points, _SNAP_MM)
    return replace(Cluster(region, tuple(calcifications), frame), sensitivity=None)


def _on_specks(clusters: tuple[Cluster, ...]) -> bool:
    scores = [c.score for cluster in clusters for c in cluster.calcifications]
    return bool(scores) and float(np.percentile(scores, 70)) > -2


def _scale_that_fits(drawing: Drawing, image: Mammogram) -> float | None:
    """The factor, other than 1, at which most of the points fall on calcifications, if there is one."""
    points = np.vstack([figure.points for figure in drawing.clusters])[:200]
    if len(points) < _POINTS_FOR_EVIDENCE or image.frames.count > 1:
        return None
    specks = np.array([(c.x, c.y) for c in survey(image).calcifications]).reshape(-1, 2)
    if not len(specks):
        return None
    from scipy.spatial import KDTree  # slow to import

    # Steps small enough that the farthest point moves by about a pixel. 1 / spacing covers points in millimetres.
    largest = max(image.rows, image.columns)
    scales = np.exp(np.arange(np.log(0.1), np.log(max(4, 1.1 / image.known_spacing().x)), 1.5 / largest))
    reach = 0.35 / image.known_spacing().x
    gaps, nearest = KDTree(specks).query((points + 0.5) * scales[:, None, None] - 0.5, distance_upper_bound=reach)
    # Each speck counts once, or shrinking all the points onto one speck would win.
    distinct = (np.diff(np.sort(nearest, axis=1), axis=1, append=len(specks)) > 0).sum(axis=1)
    best = int(np.argmax(distinct - np.minimum(gaps, reach).mean(axis=1) / reach))
    fits = distinct[best] >= max(0.5 * len(points), _POINTS_FOR_EVIDENCE - 1) and abs(scales[best] - 1) > 0.005
    return float(scales[best]) if fits else None
