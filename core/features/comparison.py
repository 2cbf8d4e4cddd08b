"""How two clusters differ: in numbers that a reader can check with a ruler, and for the rest in plain words."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.features.catalogue import FEATURES
from calcmap.core.features.matrix import Features
from calcmap.core.features.scaler import Scaler
from calcmap.core.imaging.geometry import Spacing
from calcmap.core.marks.model import Cluster

WORDED_COLUMNS = np.flatnonzero([bool(feature.words) for feature in FEATURES])
_DIFFERENT_BEYOND = 0.9  # SDs of the library


@dataclass(frozen=True)
class Extent:
    count: int  # of calcifications
    length_mm: float


@dataclass(frozen=True)
class Dimensions:
    """Of the marked calcifications. A length is None where there are too few to measure it."""

    count: int
    extent_mm: float | None = None  # the greatest dimension of all together
    size_mm: float | None = None  # the median of each one's greatest dimension
    spacing_mm: float | None = None  # the median distance from each one's centre to that of its nearest

    @classmethod
    def of(cls, cluster: Cluster, spacing: Spacing) -> Self:
        from scipy.spatial import KDTree, distance  # slow to import

        if not (marked := cluster.calcifications):
            return cls(0)
        to_mm = np.array([spacing.x, spacing.y])
        sizes = [distance.pdist(c.outline * to_mm).max(initial=0) for c in marked]
        centres = [(c.x, c.y) for c in marked] * to_mm
        nearest = float(np.median(KDTree(centres).query(centres, k=[2])[0])) if len(marked) > 1 else None
        return cls(len(marked), cluster.size_mm(spacing)[0], float(np.median(sizes)), nearest)


@dataclass(frozen=True)
class Comparison:
    different: tuple[str, ...]  # said of the case, the greatest difference first


def compare(query: Features, cases: Features, scaler: Scaler) -> list[Comparison]:
    """One view of the query against each case. `scaler` is fitted on WORDED_COLUMNS."""
    return [_in_words(gaps) for gaps in scaler.standard(cases) - scaler.standard(query)]


def _in_words(gaps: Array) -> Comparison:
    worded = ((gaps[i], words) for i in np.argsort(-np.abs(gaps)) if (words := FEATURES[WORDED_COLUMNS[i]].words))
    return Comparison(tuple(more if gap > 0 else less for gap, (less, more) in worded if abs(gap) >= _DIFFERENT_BEYOND))
