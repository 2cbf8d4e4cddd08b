"""Features drawn on the cluster itself, and set among a library's benign and malignant cases."""

from dataclasses import dataclass

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.features.calcifications import irregularity
from calcmap.core.features.catalogue import column_of
from calcmap.core.features.geometry import arrange, enclosing_ellipse
from calcmap.core.learning.examples import Examples, once_each
from calcmap.core.opencv.polygons import area_of, centroid

_BINS = 18


@dataclass(frozen=True)
class Explanation:
    feature: str
    title: str
    unit: str
    drawing: str  # which of `drawings` shows it
    text: str


EXPLANATIONS = (
    Explanation("count", "Number", "", "outlines", "How many calcifications are marked."),
    Explanation(
        "cluster_area",
        "Area of the hull",
        "mm²",
        "hull",
        "The area inside a band stretched round all the calcifications.",
    ),
    Explanation(
        "cluster_circularity",
        "Roundness of the hull",
        "",
        "hull",
        "1 for a circle, and less the longer or more angular the hull is.",
    ),
    Explanation(
        "eccentricity",
        "Eccentricity",
        "",
        "ellipse",
        "Of the smallest ellipse round the cluster: 0 for a circle, near 1 for a line.",
    ),
    Explanation(
        "neighbour_distance_mean",
        "Spacing",
        "mm",
        "triangulation",
        "The mean length of the lines that join each calcification to its neighbours.",
    ),
    Explanation(
        "neighbour_distance_sd",
        "Unevenness of spacing",
        "mm",
        "triangulation",
        "How much the lengths of those lines vary.",
    ),
    Explanation(
        "area",
        "Area of the region",
        "mm²",
        "region",
        "The ground that the cluster covers, once its narrow gaps are filled in.",
    ),
    Explanation("density", "Density", "per mm²", "region", "Calcifications for each square millimetre of that region."),
    Explanation(
        "compactness",
        "Compactness",
        "",
        "region",
        "1 for a round region, and less for one that is ragged or in pieces.",
    ),
    Explanation("solidity", "Solidity", "", "region and hull", "The share of the hull that the region fills."),
    Explanation(
        "invariant_moment",
        "Spread",
        "",
        "region",
        "How far the region lies from its centre, for its area. A disc has the least, 0.16.",
    ),
    Explanation(
        "moment_signature", "Lobes", "", "region", "How unevenly the region’s edge keeps its distance from the centre."
    ),
    Explanation(
        "fourier_descriptor",
        "Smoothness of the edge",
        "",
        "region",
        "Near 1 where the region’s edge has no fine detail.",
    ),
    Explanation(
        "calcification_area",
        "Mean size",
        "mm²",
        "largest",
        "The mean area of one calcification. The two largest are drawn.",
    ),
    Explanation(
        "volume_mean", "Mean amount of calcium", "", "largest", "Area times contrast, which stands in for thickness."
    ),
    Explanation(
        "volume_relative_sd",
        "Variation in amount",
        "",
        "outlines",
        "How much that amount differs between the calcifications.",
    ),
    Explanation(
        "thickness_relative_sd",
        "Variation in brightness",
        "",
        "outlines",
        "How much contrast differs between the calcifications.",
    ),
    Explanation(
        "irregularity",
        "Irregularity",
        "",
        "irregular",
        "How far from round the second most irregular one is. The top two are drawn.",
    ),
)


def drawings(outlines: list[Array]) -> dict[str, list[Array]]:
    """Lines to draw, from the outlines of the calcifications, all in millimetres."""
    centres = np.array([centroid(outline) for outline in outlines])
    arrangement = arrange(centres, outlines)
    centre, axes = enclosing_ellipse(arrangement.hull)
    angles = np.linspace(0, 2 * np.pi, 72)
    by_irregularity = sorted(outlines, key=lambda outline: irregularity(outline - centroid(outline)))
    closed = {
        "outlines": outlines,
        "hull": [arrangement.hull],
        "region": list(arrangement.region),
        "region and hull": [*arrangement.region, arrangement.hull],
        "ellipse": [centre + np.column_stack([np.cos(angles), np.sin(angles)]) @ axes.T],
        "largest": sorted(outlines, key=area_of)[-2:],
        "irregular": by_irregularity[-2:],
    }
    lines = {name: [np.vstack([shape, shape[:1]]) for shape in shapes] for name, shapes in closed.items()}
    return lines | {"triangulation": list(centres[arrangement.edges])}


@dataclass(frozen=True, eq=False)
class Standing:
    value: float
    place: float  # of the value along the bins, from 0 to 1
    ends: tuple[float, float]
    shares: dict[str, Array]  # of the benign and of the malignant patients, in each bin
    below: dict[str, float]  # the share of each with a lower value


def standing(feature: str, measurements: Array, examples: Examples) -> Standing:
    """Each patient counts once. The bins are of equal ratio where the values span a wide one."""
    value, values = float(measurements[column_of(feature)]), examples.features.measurements[:, column_of(feature)]
    low, high = np.percentile(np.append(values, value), [1, 99])
    low, high = min(low, value), max(high, value, low + 1e-3)
    edges = np.geomspace(low, high, _BINS + 1) if low > 0 and high > 20 * low else np.linspace(low, high, _BINS + 1)
    shares, below = {}, {}
    for name, outcome in (("benign", 0), ("malignant", 1)):
        if (rows := examples.malignant == outcome).any():
            weights = once_each(examples.patients[rows])
            shares[name] = np.histogram(
                np.clip(values[rows].astype(float), edges[0], edges[-1]), edges, weights=weights / weights.sum()
            )[0]
            below[name] = float(np.average(values[rows] < value, weights=weights))
    return Standing(
        value, float(np.interp(value, edges, np.linspace(0, 1, _BINS + 1))), (float(low), float(high)), shares, below
    )
