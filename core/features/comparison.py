"""How two clusters agree and differ, in plain words."""

from dataclasses import dataclass

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.features.catalogue import FEATURES
from calcmap.core.features.matrix import Features
from calcmap.core.features.scaler import Scaler

WORDED_COLUMNS = np.flatnonzero([bool(feature.words) for feature in FEATURES])
# In SDs of the library.
_ALIKE_WITHIN, _DIFFERENT_BEYOND = 0.5, 0.9
# What the user can count and measure herself goes by its ratio, however much the library varies in it.
_ALIKE_RATIO = 1.25


@dataclass(frozen=True)
class Extent:
    count: int  # of calcifications
    length_mm: float


@dataclass(frozen=True)
class Comparison:
    alike: tuple[str, ...]
    different: tuple[str, ...]  # said of the case; number and extent first


def compare(
    query: Features, extent: Extent, cases: Features, extents: list[Extent], scaler: Scaler
) -> list[Comparison]:
    """One view of the query against each case. `scaler` is fitted on WORDED_COLUMNS."""
    gaps = scaler.standard(cases) - scaler.standard(query)
    return [_in_words(extent, theirs, row) for theirs, row in zip(extents, gaps, strict=True)]


def _in_words(own: Extent, theirs: Extent, gaps: Array) -> Comparison:
    alike, different = [], []
    if _near(theirs.count, own.count, slack=1):
        alike.append("number")
    else:
        more = "more" if theirs.count > own.count else "fewer"
        different.append(f"{more} calcifications ({theirs.count} against {own.count})")
    if _near(theirs.length_mm, own.length_mm, slack=1.0):
        alike.append("extent")
    else:
        larger = "larger" if theirs.length_mm > own.length_mm else "smaller"
        different.append(f"{larger} ({theirs.length_mm:.0f} against {own.length_mm:.0f} mm)")
    worded = [(gaps[i], words) for i in np.argsort(np.abs(gaps)) if (words := FEATURES[WORDED_COLUMNS[i]].words)]
    alike += [subject for gap, (subject, _, _) in worded if abs(gap) <= _ALIKE_WITHIN]
    different += [more if gap > 0 else less for gap, (_, less, more) in worded[::-1] if abs(gap) >= _DIFFERENT_BEYOND]
    return Comparison(tuple(alike), tuple(different))


def _near(first: float, second: float, slack: float) -> bool:
    return abs(first - second) <= slack or max(first, second) <= _ALIKE_RATIO * min(first, second)
