"""Multidimensional scaling."""

import numpy as np
from scipy.linalg import orthogonal_procrustes

from calcmap.core.arrays import Array
from calcmap.core.learning.kernels import squared_distances


def distances_between(points: Array) -> Array:
    distances = np.sqrt(squared_distances(points.astype(float), points.astype(float)))
    np.fill_diagonal(distances, 0)
    return np.asarray(distances)


def classical_mds(points: Array, dimensions: int = 2) -> Array:
    """For distances between points, classical scaling is their first principal components."""
    centred = np.pad(points - points.mean(axis=0), ((0, 0), (0, max(0, dimensions - points.shape[1])))).astype(float)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, : -dimensions - 1 : -1]
    plane = centred @ axes
    return np.asarray(plane * np.where((plane**3).sum(axis=0) < 0, -1, 1))  # the sign of an axis is arbitrary


def smacof(distances: Array, weights: Array, start: Array, rounds: int = 60) -> Array:
    """Lowers the weighted stress of `start` by majorisation. Weights are symmetric, with a zero diagonal."""
    count = len(start)
    inverse = np.linalg.inv(np.diag(weights.sum(axis=1)) - weights + 1 / count)
    pull, places = weights * distances, start
    for _ in range(rounds):
        ratios = pull / np.maximum(distances_between(places), 1e-9)
        moved = inverse @ (ratios.sum(axis=1)[:, None] * places - ratios @ places)
        settled = np.abs(moved - places).max() < 1e-3 * np.abs(moved).max()
        places = moved
        if settled:
            break
    return places


def stress(distances: Array, drawn: Array) -> float:
    """Kruskal's stress-1 at the best scale: 0 where the drawn distances are in true proportion."""
    norms = np.linalg.norm(distances) * np.linalg.norm(drawn)
    return float(np.sqrt(max(1 - (np.vdot(distances, drawn) / norms) ** 2, 0))) if norms else 0.0


def turned_to_match(places: Array, shared: Array, targets: Array) -> Array:
    """Rotated or mirrored about the origin, so that the `shared` rows lie as near as can be to `targets`."""
    return np.asarray(places @ orthogonal_procrustes(places[shared], targets)[0])
