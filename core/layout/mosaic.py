"""A map's cases as tiles that fill a pane of any shape, round a larger tile for the query."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.layout.mds import classical_mds
from calcmap.core.layout.seating import Seating

_GAP = 0.07  # of a tile's side
_WHOLE_CAPTION_FROM = 75  # under a smaller tile, the caption shrinks too
# The query's width in tiles, and how many tiles lie abreast above and below it.
_QUERY_SHAPES = ((2.0, 2), (1.5, 1))
_RING_SHARE = 0.25  # of the cases lie inside the ring
_FEW = 12
_LOYALTY = 0.5
_TURNS = 6  # the best seating depends on which way the cases first lie


@dataclass(frozen=True)
class Ring:
    radius: float
    cases: int  # so many of the most alike have their centres inside it, and no other has


@dataclass(frozen=True, eq=False)
class Mosaic:
    """In points. Centres are counted from that of the query, in the middle of the pane."""

    centres: Array  # (n_cases, 2)
    side: float
    query_side: float
    caption: float  # the height that is kept free under every tile
    ring: Ring | None


def fill_pane(positions: Array, width: float, height: float, caption: float, previous: Array | None = None) -> Mosaic:
    """The more alike a case is, the nearer the query it lies; and cases whose `positions` are near lie together.

    `positions` (n_cases, n_dimensions) are best first. The cases stay close to their `previous` centres
    (n_cases, 2), which are NaN for a newcomer.
    """
    count = len(positions)
    spots, side, query_side, caption = _largest_tiles(count, np.maximum([width, height], 20.0), caption)
    spots = spots[np.argsort(np.linalg.norm(spots, axis=1), kind="stable")]
    ring = _ring(np.linalg.norm(spots, axis=1), count)
    if count >= 3:
        spots = spots[_seats(Seating(positions, spots, ring.cases if ring else 0), positions, spots, previous)]
    centres = spots[:count]
    if count <= _FEW:  # so few spots are nearly all equally far, so the tiles make room for the better to draw nearer
        centres, side, query_side = centres * np.linspace(0.95, 1, count)[:, None], 0.9 * side, 0.9 * query_side
        radii = np.sort(np.linalg.norm(centres, axis=1))
        ring = ring and Ring(float(radii[ring.cases - 1 : ring.cases + 1].mean()), ring.cases)
    return Mosaic(centres, side, query_side, caption, ring)


def _seats(seating: Seating, positions: Array, spots: Array, previous: Array | None) -> Array:
    if previous is not None and np.isfinite(previous).mean() > 0.5:
        return seating.seats_near(previous / np.maximum(spots.std(axis=0), 1e-9), _LOYALTY)
    plane = classical_mds(positions) @ (1, 1j)
    plane *= np.sqrt(2) / max(plane.std(), 1e-9)
    turns = np.exp(1j * np.linspace(0, np.pi, _TURNS if len(positions) <= 40 else 1, endpoint=False))
    tried = (seating.seats_near(np.column_stack([each.real, each.imag]), 0) for each in turns[:, None] * plane)
    return max(tried, key=seating.likeness_kept)


def _largest_tiles(count: int, pane: Array, caption: float) -> tuple[Array, float, float, float]:
    """The centres, the side, the query's side and the caption's height, in columns or rows, whichever fit better."""
    side = min(pane.min() / 1.5, np.sqrt(pane.prod() / (count + 2)))
    while True:
        room = np.array([0, caption * min(side / _WHOLE_CAPTION_FROM, 1)]) + _GAP * side
        for (query_tiles, abreast), axes in product(_QUERY_SHAPES, ([0, 1], [1, 0])):
            query_side = query_tiles * side + (query_tiles - 1) * room[0]
            spots = _columns(count, pane[axes], (side + room)[axes], (query_side + room)[axes], abreast)
            if spots is not None:
                return spots[:, axes], float(side), float(query_side), float(room[1] - room[0])
        side *= 0.985


def _columns(count: int, pane: Array, cell: Array, query: Array, abreast: int) -> Array | None:
    """Columns on both sides of the query, and tiles above and below it. None if so many do not fit."""
    middle = max(query[0], abreast * cell[0])
    across, over = ((pane - (middle, query[1])) / 2 // cell).astype(int).tolist()
    down = int(pane[1] // cell[1])
    if min(across, over) < 0 or 2 * (across * down + over * abreast) < count:
        return None
    # What room is left over is shared out evenly between the tiles.
    spare_x = (pane[0] - middle - 2 * across * cell[0]) / (2 * across + abreast)
    spare_y = (pane[1] - query[1] - 2 * over * cell[1]) / (2 * over + 2)
    pitch_x, pitch_y = cell[0] + spare_x, pane[1] / down
    first_x = (middle + abreast * spare_x + pitch_x) / 2
    beside = product(_mirrored(first_x + pitch_x * np.arange(across)), _centred(down) * pitch_y)
    heights = (query[1] + cell[1]) / 2 + spare_y + (cell[1] + spare_y) * np.arange(over)
    return np.reshape([*beside, *product(_centred(abreast) * pitch_x, _mirrored(heights))], (-1, 2))


def _centred(count: int) -> Array:
    return np.arange(count) - (count - 1) / 2


def _mirrored(values: Array) -> Array:
    return np.concatenate([values, -values])


def _ring(radii: Array, count: int) -> Ring | None:
    """`radii` rise. The ring passes where they take a clear step."""
    steps = np.flatnonzero(radii[1:count] > 1.02 * radii[: count - 1]) + 1 if count > 1 else ()
    if not len(steps):
        return None
    inside = int(min(steps, key=lambda step: abs(step - _RING_SHARE * count)))
    return Ring(float(radii[inside - 1 : inside + 1].mean()), inside)
