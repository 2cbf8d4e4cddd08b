"""How two clusters agree and differ, in plain words."""

from dataclasses import dataclass

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.features.catalogue import FEATURES
from calcmap.core.features.scaler import Scaler

WORDED_COLUMNS = np.flatnonzero([bool(feature.words) for feature in FEATURES])
# In SDs of the library.
_ALIKE_WITHIN, _DIFFERENT_BEYOND = 0.5, 0.9


@dataclass(frozen=True)
class Comparison:
    alike: tuple[str, ...]  # closest first
    different: tuple[str, ...]  # said of the case; largest difference first


def compare(query: Array, cases: Array, scaler: Scaler) -> list[Comparison]:
    """The query's features against each row of `cases`. `scaler` is fitted on WORDED_COLUMNS."""
    return [_in_words(gaps) for gaps in scaler.standard(cases) - scaler.standard(query)]


def _in_words(gaps: Array) -> Comparison:
    worded = [(gaps[i], words) for i in np.argsort(np.abs(gaps)) if (words := FEATURES[WORDED_COLUMNS[i]].words)]
    return Comparison(
        tuple(subject for gap, (subject, _, _) in worded if abs(gap) <= _ALIKE_WITHIN),
        tuple(more if gap > 0 else less for gap, (_, less, more) in worded[::-1] if abs(gap) >= _DIFFERENT_BEYOND),
    )
