"""The map of a query and its neighbours, in units of one thumbnail's side, with the query at the origin."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.imaging.geometry import Point
from calcmap.core.layout.mds import classical_mds, distances_between, smacof, stress, turned_to_match

_CLEARANCE = 1.12
_ROUNDS = 160
_DIMENSIONS_KEPT = 8


@dataclass(frozen=True, eq=False)
class Neighbourhood:
    places: Array  # (n_neighbours, 2): from the query, in thumbnails
    stress: float
    positions: Array  # (n_neighbours, n_dimensions): truer than `places`, for fitting the map to a pane


def lay_out(
    offsets: Array, keys: Sequence[Hashable], previous: Mapping[Hashable, Point] | None = None
) -> Neighbourhood:
    """`offsets` are (n_neighbours, n_dimensions) from the query, best first. Those in `previous` move little."""
    points = np.vstack([np.zeros(offsets.shape[1]), offsets])
    distances = distances_between(points)
    # Near pairs, and above all the distances to the query, are the ones that a reader takes from the map.
    weights = 1 / (distances + 0.5 * distances.mean() + 1e-9)
    weights[0] *= 1 + len(points) / 4
    weights[:, 0] = weights[0]
    np.fill_diagonal(weights, 0)

    positions = classical_mds(points, _DIMENSIONS_KEPT)
    start = positions[:, :2] - positions[0, :2]
    shared = np.array([row for row, key in enumerate(keys, start=1) if key in (previous or {})], int)
    before = np.array([previous[keys[row - 1]] for row in shared]) if previous else np.zeros((0, 2))
    if len(shared) > 1:
        start = turned_to_match(start, shared, before)
        start[shared] = before * (distances[0, shared] / np.maximum(np.linalg.norm(before, axis=1), 1e-9))[:, None]
    places = smacof(distances, weights / weights.max(), start) if distances.any() else start
    places -= places[0]
    if len(shared) > 1:
        places = turned_to_match(places, shared, before)

    placed = _without_overlap(places[1:], distances[0, 1:])
    return Neighbourhood(placed[1:], stress(distances, distances_between(placed)), positions[1:])


def _without_overlap(places: Array, distances: Array) -> Array:
    """Thumbnails push each other apart, while their order of distance from the query is restored at every step.

    In many dimensions all neighbours are about equally far, and true radii would draw an empty ring. So the
    radius follows both the distance and the room that the better-ranked thumbnails need.
    """
    count = len(places)
    if not count:
        return np.zeros((1, 2))
    ranks = np.arange(count)
    room = 0.68 * np.sqrt(ranks + 2.5)
    spread = (distances - distances.min()) / max(np.ptp(distances), 1e-9)
    radii = 0.7 * room + 0.3 * (room[0] + spread * (room[-1] - room[0])) + 1e-3 * ranks
    # Places are complex numbers from here on. A faint spiral is added, to separate cases that coincide.
    directions = places @ (1, 1j) / max(np.abs(places).max(), 1e-9) + 0.02 * np.exp(2.4j * ranks)
    wanted = np.append(0, radii * directions / np.abs(directions)).astype(np.complex64)
    spots = wanted.copy()
    for step in range(_ROUNDS):
        if step % 8 == 0:
            first, second = np.nonzero(np.abs(spots[:, None] - spots) < 2.4)
            first, second = first[first != second], second[first != second]
        apart = spots[first] - spots[second] + 1e-6j * (first - second)
        gaps = np.maximum(np.abs(apart.real), np.abs(apart.imag))
        push = apart * np.maximum(_CLEARANCE / gaps - 1, 0)
        if step > _ROUNDS / 2:  # what is still jammed needs more room
            spots *= 1 + 0.03 * (1.04 - gaps.min(initial=1.04))
        spots = spots + 0.55 * (
            np.bincount(first, push.real, count + 1) + 1j * np.bincount(first, push.imag, count + 1)
        )
        spots += max(0.1 - 0.25 * step / _ROUNDS, 0) * (wanted - spots)
        lengths = np.abs(spots[1:]) + 1e-9
        spots[1:] *= (np.sort(lengths) + 1e-4 * (ranks - count / 2) / count) / lengths
        spots[0] = 0
    apart = (spots[:, None] - spots)[np.triu_indices(count + 1, 1)]
    spots *= max(1.03 / np.maximum(np.abs(apart.real), np.abs(apart.imag)).min(), 1)
    return np.column_stack([spots.real, spots.imag])
