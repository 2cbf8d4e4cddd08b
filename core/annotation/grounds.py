"""What a reader can check on the cluster itself for each term: the calcifications that fit it, or the extent."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.spatial import ConvexHull

from calcmap.core.arrays import Array
from calcmap.core.detection.bands import Bands
from calcmap.core.detection.scene import Scene
from calcmap.core.features.calcifications import Measurements, measure
from calcmap.core.imaging.geometry import Point
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.imaging.patch import cut_patch
from calcmap.core.lexicon import FEWEST_GROUPED, LONGEST_GROUP_MM
from calcmap.core.marks.model import Calcification, Cluster, as_points


@dataclass(frozen=True)
class Grounds:
    """They are measured on the marks, apart from the model that ranks the terms, and so may disagree with it."""

    sentence: str
    calcifications: tuple[Calcification, ...] = ()
    hull: tuple[Point, ...] = ()  # in the image's pixels, like the calcifications
    span: tuple[Point, ...] = ()  # the two ends of the greatest dimension


def _is_round(each: Measurements) -> Array:
    return np.asarray((each.length < 1.4 * each.breadth) & (each.convexity > 0.9))


def _is_long(each: Measurements) -> Array:
    return np.asarray(each.length >= 1.7 * each.breadth)


# An outline is drawn where a calcification fades into the tissue, which makes a speck of 0.5 mm about this long.
_FINE_MM = 0.65
_FORMS: dict[str, tuple[str, Callable[[Measurements], Array]]] = {
    "amorphous": ("small and faint", lambda each: (each.length < _FINE_MM) & (each.thickness < 9)),
    "punctate": ("tiny, round and distinct", lambda e: _is_round(e) & (e.length < _FINE_MM) & (e.thickness >= 7)),
    "round": ("round and smooth", lambda each: _is_round(each) & (each.length >= 0.45)),
    "pleomorphic": ("neither round nor faint", lambda each: ~_is_round(each) & (each.thickness >= 6)),
    "fine-pleomorphic": ("fine and not round", lambda each: ~_is_round(each) & (each.breadth < _FINE_MM)),
    "coarse-heterogeneous": ("thick and not round", lambda each: ~_is_round(each) & (each.breadth >= 0.5)),
    "fine-linear": ("long and thin", lambda each: _is_long(each) & (each.breadth < 0.8)),
    "rod-like": ("long, at 1.5 mm or more", lambda each: _is_long(each) & (each.length >= 1.5)),
    "coarse": ("1 mm thick or more", lambda each: each.breadth >= 1),
    **dict.fromkeys(("vascular", "suture", "layering"), ("elongated", _is_long)),
    **dict.fromkeys(("rim", "skin"), ("lucent in the centre", lambda e: (e.lucency > -0.05) & (e.breadth >= 0.7))),
}
_SPREADS = {
    "grouped": f"Grouped is {FEWEST_GROUPED} or more, over at most {LONGEST_GROUP_MM} mm.",
    "regional": f"Regional is over {LONGEST_GROUP_MM} mm, and not along ducts.",
    "linear": "Linear is in a line, as in one duct.",
    "segmental": "Segmental is a wedge that points to the nipple.",
    "diffuse": "Diffuse is throughout the breast.",
}


def grounds_for(term: str, image: Mammogram, cluster: Cluster) -> Grounds | None:
    """None for a site's own term, and where nothing is marked."""
    if not (marked := cluster.calcifications):
        return None
    if term in _SPREADS:
        return _extent(term, image, cluster)
    if term not in _FORMS:
        return None
    (words, fits), scene = _FORMS[term], Scene.of(cut_patch(image, cluster.box, cluster.frame), cluster)
    chosen = tuple(marked[row] for row in np.flatnonzero(fits(measure(Bands(scene.values), scene.outlines))))
    return Grounds(f"{len(chosen) or 'None'} of {len(marked)} {'are' if len(chosen) > 1 else 'is'} {words}.", chosen)


def _extent(term: str, image: Mammogram, cluster: Cluster) -> Grounds:
    spacing, points = image.known_spacing(), np.concatenate([c.outline for c in cluster.calcifications])
    hull = points[ConvexHull(points, qhull_options="QJ").vertices] if len(points) > 2 else points
    in_mm = hull @ (spacing.x, 1j * spacing.y)
    ends = np.unravel_index(np.abs(in_mm[:, None] - in_mm).argmax(), (len(hull), len(hull)))
    length, breadth = cluster.size_mm(spacing)
    sentence = f"{len(cluster.calcifications)} over {length:.0f} × {breadth:.0f} mm. {_SPREADS[term]}"
    return Grounds(sentence, hull=as_points(hull), span=as_points(hull[list(ends)]))
