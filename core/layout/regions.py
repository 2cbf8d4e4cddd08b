"""Groups of tiles that touch one another and share a term."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.layout.mds import distances_between

_FEWEST_CASES = 3


@dataclass(frozen=True)
class TermRegion:
    term: str
    cases: tuple[int, ...]  # rows, the most central first
    links: tuple[tuple[int, int], ...]  # the pairs of them that touch


def term_regions(centres: Array, terms: Sequence[Collection[str]], reach: float) -> list[TermRegion]:
    """The largest first. A case lies in at most one region, and carries its term.

    Tiles touch where their `centres` (n_cases, 2) are within `reach` of each other.
    """
    from scipy.sparse.csgraph import connected_components  # slow to import

    if len(centres) < _FEWEST_CASES:
        return []
    distances = distances_between(centres)
    touching = distances <= reach
    carriers = {term: np.array([term in own for own in terms]) for term in sorted(set().union(*terms))}
    free, regions = np.ones(len(centres), bool), []

    def largest_group(term: str) -> Array:
        rows = np.flatnonzero(carriers[term] & free)
        groups = connected_components(touching[np.ix_(rows, rows)])[1]
        return np.asarray(rows[groups == np.bincount(groups, minlength=1).argmax()])

    while carriers:
        term, rows = max(((term, largest_group(term)) for term in carriers), key=lambda found: len(found[1]))
        if len(rows) < _FEWEST_CASES:
            break
        free[rows] = False
        rows = rows[distances[np.ix_(rows, rows)].sum(axis=1).argsort()]
        links = rows[np.argwhere(np.triu(touching[np.ix_(rows, rows)], 1))]
        regions.append(TermRegion(term, tuple(rows.tolist()), tuple(map(tuple, links.tolist()))))
    return regions
