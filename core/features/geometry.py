"""How the calcifications of a cluster lie: the geometric features of Wei et al., in millimetres."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import Delaunay
from skimage.morphology import isotropic_closing

from calcmap.core.arrays import Array
from calcmap.core.opencv.morphology import Vertices, contours
from calcmap.core.opencv.polygons import area_of, convex_hull, line_mask, moments, perimeter_of, polygon_mask

_CANVAS = 160  # pixels along the cluster, whatever its size
_BOUNDARY_POINTS = 128


@dataclass(frozen=True, eq=False)
class Arrangement:
    centres: Array
    edges: Array  # pairs of indices: the Delaunay triangulation
    hull: Array
    region: tuple[Array, ...]  # the boundary of each piece of the cluster's region

    @property
    def edge_lengths(self) -> Array:
        return _lengths(self.centres, self.edges)


def arrange(centres: Array, outlines: Sequence[Array]) -> Arrangement:
    edges = triangulate(centres)
    hull = convex_hull(np.concatenate(outlines)).astype(float)
    return Arrangement(centres, edges, hull, _region(centres, outlines, edges, hull))


def triangulate(centres: Array) -> Array:
    if len(centres) < 4:
        return np.transpose(np.triu_indices(len(centres), 1))
    # Joggling gives points in a line, or on top of each other, a triangulation too.
    triangles = Delaunay(centres - centres.mean(axis=0), qhull_options="QJ").simplices
    sides = np.concatenate([triangles[:, :2], triangles[:, 1:], triangles[:, ::2]])
    return np.unique(np.sort(sides, axis=1), axis=0)


def _lengths(centres: Array, edges: Array) -> Array:
    return np.asarray(np.linalg.norm(centres[edges[:, 0]] - centres[edges[:, 1]], axis=1))


def _region(centres: Array, outlines: Sequence[Array], edges: Array, hull: Array) -> tuple[Array, ...]:
    """The calcifications joined by their short edges, closed by a disc as wide as the mean edge is long."""
    if len(outlines) == 1:
        return (outlines[0],)
    lengths = _lengths(centres, edges)
    scale = _CANVAS / max(np.ptp(hull, axis=0).max(), 0.1)
    radius = max(lengths.mean() * scale, 1)
    half = np.ceil(np.ptp(hull, axis=0) * scale / 2 + radius + 3).astype(int)
    middle = (hull.min(axis=0) + hull.max(axis=0)) / 2

    def on_canvas(points: Array) -> Array:
        return np.asarray((points - middle) * scale + half)

    shape, short = 2 * half[::-1] + 1, edges[lengths <= lengths.mean() * 1.001]
    joined = polygon_mask(shape, *map(on_canvas, outlines)) | line_mask(shape, on_canvas(centres[short]))
    region = isotropic_closing(joined, radius) | joined
    # Traced at twice the size, so that a piece one pixel wide still has an area.
    pieces = contours(region.repeat(2, axis=0).repeat(2, axis=1), Vertices.DOMINANT)
    return tuple(((piece - 0.5) / 2 - half) / scale + middle for piece in pieces)


def enclosing_ellipse(points: Array) -> tuple[Array, Array]:
    """The centre and the two semi-axes (as columns, the longer last), by Khachiyan's iteration."""
    mean = points.mean(axis=0)
    lifted = np.column_stack([points - mean, np.ones(len(points))])
    weights = np.full(len(points), 1 / len(points))
    for _ in range(40):
        scatter = (lifted.T * weights) @ lifted + 1e-9 * np.eye(3)
        weights *= ((lifted @ np.linalg.inv(scatter)) * lifted).sum(axis=1) / 3
        weights /= weights.sum()
    centre = weights @ points
    variances, directions = np.linalg.eigh(((points - centre).T * weights) @ (points - centre))
    return centre, directions * np.sqrt(2 * np.maximum(variances, 1e-9))


def geometric_features(arrangement: Arrangement) -> dict[str, float]:
    region, lengths = arrangement.region, arrangement.edge_lengths
    area = max(sum(map(area_of, region)), 1e-3)
    hull_area = max(area_of(arrangement.hull), area)
    short, long = np.linalg.norm(enclosing_ellipse(arrangement.hull)[1], axis=0)
    boundary = _evenly_spaced(max(region, key=area_of))
    centroid, hu_first = _moments(region)
    return {
        "area": area,
        "compactness": min(4 * np.pi * area / max(sum(map(perimeter_of, region)), 1e-3) ** 2, 1),
        "eccentricity": float(np.sqrt(max(1 - (short / long) ** 2, 0))),
        "density": len(arrangement.centres) / area,
        "neighbour_distance_mean": float(lengths.mean()) if len(lengths) else 0.0,
        "neighbour_distance_sd": float(lengths.std()) if len(lengths) else 0.0,
        "solidity": area / hull_area,
        "invariant_moment": hu_first,
        "moment_signature": _moment_signature(np.linalg.norm(boundary - centroid, axis=1)),
        "fourier_descriptor": _fourier_descriptor(boundary),
        "cluster_area": hull_area,
        "cluster_circularity": min(4 * np.pi * hull_area / max(perimeter_of(arrangement.hull), 1e-3) ** 2, 1),
    }


def _moments(region: Sequence[Array]) -> tuple[Array, float]:
    """The centroid and Hu's first invariant, of all the pieces together."""
    origin = region[0][0]
    pieces = [moments(piece - origin) for piece in region]
    m00, m10, m01, m20, m02 = (sum(piece[key] for piece in pieces) for key in ("m00", "m10", "m01", "m20", "m02"))
    if m00 <= 0:
        return origin, 1 / (2 * np.pi)
    return origin + np.array([m10, m01]) / m00, (m20 + m02 - (m10**2 + m01**2) / m00) / m00**2


def _evenly_spaced(polygon: Array) -> Array:
    ring = np.vstack([polygon, polygon[:1]])
    along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(ring, axis=0), axis=1))])
    stops = np.linspace(0, along[-1], _BOUNDARY_POINTS, endpoint=False)
    return np.column_stack([np.interp(stops, along, ring[:, axis]) for axis in (0, 1)])


def _moment_signature(distances: Array) -> float:
    deviations = distances - distances.mean()
    return float((np.mean(deviations**4) ** 0.25 - deviations.std()) / max(distances.mean(), 1e-9))


def _fourier_descriptor(boundary: Array) -> float:
    # The division by |Z1| in the definition cancels between the two sums.
    sizes = np.abs(np.fft.fft(boundary @ (1, 1j)))[1:] + 1e-12
    orders = np.abs(np.fft.fftfreq(_BOUNDARY_POINTS, 1 / _BOUNDARY_POINTS))[1:]
    return float((sizes / orders).sum() / sizes.sum())
