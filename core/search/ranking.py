"""A library's cases in order of their distance from a query."""

from dataclasses import dataclass, replace

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.features.catalogue import FEATURES
from calcmap.core.features.matrix import Features
from calcmap.core.learning.examples import FOLDS
from calcmap.core.lexicon import Axis
from calcmap.core.library.models import with_lengths
from calcmap.core.progress import Progress, silent
from calcmap.core.search.held_out import HeldOut
from calcmap.core.search.query import Options, Query
from calcmap.core.similarity import MEASURES, Measure

_OF_SHAPE = np.array([feature.axis is Axis.MORPHOLOGY for feature in FEATURES])
_SHORTLIST = 1_000
_TOWARDS, _AWAY = 0.6, 0.3  # Rocchio's weights


@dataclass(frozen=True, eq=False)
class Nearest:
    """The cases nearest to a query, best first."""

    rows: Array  # (n_rows,): of the index
    offsets: Array  # (n_rows, n_dimensions): from the query, as the measure sees them


@dataclass(frozen=True, eq=False)
class Ranking:
    """No case is placed by a model that saw it, so the query is placed once by the models of each fold."""

    measure: Measure
    origins: Array  # (FOLDS, n_dimensions): the query
    points: Array  # (n_cases, n_dimensions)
    folds: Array  # (n_cases,)
    outcomes: Array  # (n_cases,): NaN for the query's own patient
    squares: Array  # (n_cases,): rough squared distances; infinite for a case that is ruled out

    def nearest(self, count: int, groups: Array, allowed: Array | None = None) -> Nearest:
        """With only the best of each group, such as a lesion or a patient.

        One matrix product has scored every case. The measure then looks closely at the best.
        """
        squares, looked_at = self.squares if allowed is None else np.where(allowed, self.squares, np.inf), _SHORTLIST
        while True:
            offsets = self._offsets(rows := _shortlist(squares, looked_at))
            order = np.argsort(np.einsum("ij,ij->i", offsets, offsets), kind="stable")
            firsts = order[np.sort(np.unique(groups[rows[order]], return_index=True)[1])]
            if len(firsts) >= count or len(rows) < looked_at:
                return Nearest(rows[firsts[:count]], offsets[firsts[:count]])
            looked_at *= 4

    def distances_of(self, rows: Array) -> Array:
        """(n_rows,): how far each of these cases is from the query."""
        among = np.union1d(_shortlist(self.squares, _SHORTLIST), rows)
        return np.asarray(np.linalg.norm(self._offsets(among)[np.searchsorted(among, rows)], axis=1))

    def _offsets(self, rows: Array) -> Array:
        folds = self.folds[rows]
        return self.measure.adapted(self.points[rows] - self.origins[folds], self.outcomes[rows], folds)


def _shortlist(squares: Array, count: int) -> Array:
    rows = np.sort(np.argpartition(squares, min(count, len(squares) - 1))[:count])
    return np.asarray(rows[np.isfinite(squares[rows])])


def rank(query: Query, held_out: HeldOut, options: Options, progress: Progress = silent) -> Ranking:
    """Under the options' balance, feedback and filters. The query's own patient is ruled out."""
    index, measure = held_out.snapshot.index, held_out.model(MEASURES[held_out.measure_name(options)], progress)
    examples = index.examples
    if options.balance:
        balanced = _balanced(examples.features, query.features, options.balance)
        points, lengths = with_lengths(measure.transform(balanced, examples.folds))
    else:
        points, lengths = held_out.snapshot.models.points(measure)
    origins = first_origins = _centres(measure, query.features)
    for weight, ids in ((_TOWARDS, options.more_like), (-_AWAY, options.less_like)):
        if len(rows := index.rows_of(ids)):
            origins = origins + weight * (_centres(measure, examples.features[rows]) - first_origins)
    products = np.take_along_axis(points @ (2 * origins.T), examples.folds[:, None], axis=1)[:, 0]
    squares = lengths - products + with_lengths(origins)[1][examples.folds]
    squares[[row for row in np.flatnonzero(held_out.own) if row != held_out.let_in]] = np.inf
    if options.refined:
        disliked = np.isin(examples.lesions, examples.lesions[index.rows_of(options.less_like)])
        squares[disliked | ~index.where(options.filters.admits)] = np.inf
    outcomes = np.where(held_out.own, np.nan, examples.malignant)
    return Ranking(measure, origins, points, examples.folds, outcomes, squares)


def _centres(measure: Measure, features: Features) -> Array:
    """(FOLDS, n_dimensions): the mean of these cases, as the models of each fold place them."""
    rows, folds = np.tile(np.arange(len(features)), FOLDS), np.arange(FOLDS).repeat(len(features))
    return np.asarray(measure.transform(features[rows], folds).reshape(FOLDS, len(features), -1).mean(axis=1))


def _balanced(features: Features, query: Features, balance: float) -> Features:
    """Features of one kind are moved towards the query's own, so that they count for less under any measure."""

    def drawn(theirs: Array, own: Array, weights: Array | float) -> Array:
        return np.asarray(weights * theirs + (1 - weights) * own.mean(axis=0), np.float32)

    by_kind = np.where(_OF_SHAPE, min(1 - balance, 1), min(1 + balance, 1)).astype(np.float32)
    return replace(
        features,
        measurements=drawn(features.measurements, query.measurements, by_kind),
        encodings=drawn(features.encodings, query.encodings, 1 - abs(balance)),  # an encoding mixes both kinds
    )
