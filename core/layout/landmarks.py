"""Every case of a library on one plane, in time and memory that grow only with their number."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from calcmap.core.arrays import Array
from calcmap.core.layout.mds import classical_mds, distances_between, smacof, stress
from calcmap.core.learning.kernels import squared_distances
from calcmap.core.progress import Progress, in_parallel, silent

_LANDMARKS, _ROUNDS, _BATCH = 400, 25, 512
_JUDGED_ON, _NEAR = 600, 10


@dataclass(frozen=True, eq=False)
class AtlasLayout:
    places: Array  # (n_cases, 2)
    stress: float
    neighbours_kept: float  # the share of each case's truly nearest that are also nearest here


def lay_out_all(points: Array, progress: Progress = silent) -> AtlasLayout:
    """MDS of a few hundred landmarks; then each other case goes where its distances to them fit best."""
    order = np.random.default_rng(0).permutation(len(points))
    chosen, start = order[:_LANDMARKS], classical_mds(points)
    among = distances_between(points[chosen])
    fixed = (smacof(among, 1 - np.eye(len(chosen)), start[chosen], 150) if among.any() else start[chosen]).astype(
        np.float32
    )
    landmarks, places = points[chosen].astype(np.float32), np.zeros((len(points), 2), np.float32)

    def place(rows: Array) -> None:
        wanted = np.sqrt(squared_distances(points[rows].astype(np.float32), landmarks))
        spots = fixed[wanted.argmin(axis=1)] + np.float32(1e-3) * start[rows].astype(np.float32)
        for _ in range(_ROUNDS):
            ratios = wanted / np.sqrt(squared_distances(spots, fixed) + np.float32(1e-6))
            spots = fixed.mean(axis=0) + (ratios.sum(axis=1)[:, None] * spots - ratios @ fixed) / len(fixed)
        places[rows] = spots

    batches = np.array_split(np.arange(len(points)), len(points) // _BATCH + 1)
    for done, _ in enumerate(in_parallel(place, batches), start=1):
        progress("Laying out the atlas", done, len(batches))
    true, drawn = (distances_between(each[order[-_JUDGED_ON:]]) for each in (points, places))
    near, shown = (each.argsort(axis=1).argsort(axis=1) <= _NEAR for each in (true, drawn))
    kept = ((near & shown).sum() - len(true)) / max(near.sum() - len(true), 1)
    return AtlasLayout(places, stress(true, drawn), float(kept))


def clearances(places: Array) -> Array:
    """How wide a thumbnail each case can have without touching that of any case that shows before it."""
    order, room = np.random.default_rng(1).permutation(len(places)), np.full(len(places), np.inf)
    first = 1
    while first < len(places):
        last = min(2 * first, len(places))
        gaps, near = KDTree(places[order[:last]]).query(places[order[first:last]], k=min(10, last), p=np.inf)
        earlier = np.where(near < np.arange(first, last)[:, None], gaps, np.inf).min(axis=1)
        room[order[first:last]] = np.minimum(earlier, gaps[:, -1])
        first = last
    return room
