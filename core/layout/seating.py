"""Which case takes which of a map's spots."""

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.layout.mds import distances_between

# The order from the query is enforced ever more strictly, until its rank correlation reaches this.
_STRICTNESS, _ORDER_KEPT = 3 * 1.5 ** np.arange(16), 0.92
_MOST_SWAPS = 12_000  # tried for all cases together, so that hundreds of them take no longer than dozens


class Seating:
    """It is found by swapping two at a time. Stand-ins after the cases hold the spare spots."""

    def __init__(self, positions: Array, spots: Array, inside: int) -> None:
        """`spots` (n_spots, 2) are nearest first. The first `inside` of them go to as many of the best cases."""
        self._count, self._spots = len(positions), spots
        self._radii = np.linalg.norm(spots, axis=1).round(6)
        self._unlike = np.pad(_standard_distances(positions), (0, len(spots) - self._count)) / self._count
        self._apart = _standard_distances(spots)
        ranks = np.arange(len(spots))
        self._out_of_order = self._for_cases((ranks[: self._count, None] / self._count - _shares(self._radii)) ** 2)
        self._barred = 1e4 * ((ranks[:, None] < inside) != (ranks < inside))

    def seats_near(self, wanted: Array, loyalty: float) -> Array:
        """Each case's spot. It starts near `wanted` (n_cases, 2), and is held there by `loyalty`; NaN is anywhere."""
        offered = self._spots / np.maximum(self._spots.std(axis=0), 1e-9)
        astray = self._for_cases(np.nan_to_num(np.square(wanted[:, None] - offered).sum(axis=2)))
        seats = np.arange(len(self._spots))
        self._improve(seats, astray + _STRICTNESS[0] * self._out_of_order + self._barred, togetherness=0)
        for strictness in _STRICTNESS:
            self._improve(seats, loyalty * astray + strictness * self._out_of_order + self._barred, togetherness=1)
            if self._order_kept(seats) >= _ORDER_KEPT:
                break
        return seats

    def likeness_kept(self, seats: Array) -> float:
        return float(np.vdot(self._unlike, self._apart[np.ix_(seats, seats)]))

    def _order_kept(self, seats: Array) -> float:
        """Spearman's correlation between the order of similarity and that of distance from the query."""
        shares = _shares(self._radii[seats[: self._count]])
        return float(np.corrcoef(np.arange(self._count), shares)[0, 1]) if np.ptp(shares) else 1.0

    def _for_cases(self, costs: Array) -> Array:
        return np.pad(costs, ((0, len(self._spots) - self._count), (0, 0)))

    def _improve(self, seats: Array, costs: Array, togetherness: float) -> None:
        """In place, until no swap helps. `costs` (n_spots, n_spots) are of each case at each spot."""
        for _ in range(min(4 * len(seats), _MOST_SWAPS // len(seats))):
            apart = self._apart[seats][:, seats]
            moved = costs[:, seats] - 2 * togetherness * self._unlike @ apart
            moved -= moved.diagonal()[:, None].copy()
            change = moved + moved.T - 4 * togetherness * self._unlike * apart
            partners = change.argmin(axis=1)
            cases = np.arange(len(seats))
            best = change[cases, partners]
            if best.min() > -1e-6:
                return
            # Among many cases one swap hardly affects another, so several are made at once.
            mutual = np.flatnonzero((partners[partners] == cases) & (cases < partners) & (best < -1e-6))
            first = mutual[np.argsort(best[mutual])[: 1 + len(seats) // (40 if togetherness else 2)]]
            seats[first], seats[partners[first]] = seats[partners[first]], seats[first]


def _shares(values: Array) -> Array:
    """Each value's rank, from 0 to 1. Equal values share one."""
    ordered = np.sort(values)
    return np.asarray((ordered.searchsorted(values) + ordered.searchsorted(values, "right") - 1) / (2 * len(values)))


def _standard_distances(points: Array) -> Array:
    """Their square roots, which stresses near pairs, at a mean of 0 and an SD of 1."""
    roots, others = np.sqrt(distances_between(points)), ~np.eye(len(points), dtype=bool)
    return np.asarray((roots - roots[others].mean()) / max(roots[others].std(), 1e-9) * others)
