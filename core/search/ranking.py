"""A library's cases in order of their distance from a query."""

from dataclasses import dataclass

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError
from calcmap.core.features.catalogue import FEATURES
from calcmap.core.lexicon import Axis
from calcmap.core.library.library import Library, Snapshot
from calcmap.core.library.models import fold_without, with_lengths
from calcmap.core.progress import Progress, silent
from calcmap.core.search.query import Options, Query
from calcmap.core.similarity import MEASURES, Measure

_OF_SHAPE = np.array([feature.axis is Axis.MORPHOLOGY for feature in FEATURES])
_SHORTLIST = 1_000
_TOWARDS, _AWAY = 0.6, 0.3  # Rocchio's weights


@dataclass(frozen=True, eq=False)
class HeldOut:
    """A library as one query may see it."""

    snapshot: Snapshot
    own: Array  # the rows of the query's own patient
    fold: int  # of the models that never saw that patient
    let_in: int | None = None  # one own row to rank all the same, without its labels; for evaluation alone

    @classmethod
    def of(cls, query: Query, library: Library, snapshot: Snapshot) -> "HeldOut":
        index = snapshot.index
        keys = map(library.patient_key, query.patient_ids)
        named = [patient for patient in map(index.patient_named, keys) if patient is not None]
        pictured = [patient for fingerprint in query.fingerprints for patient in index.patients_pictured(fingerprint)]
        patients = named + [patient for patient in pictured if not query.id_is_stated or index.nameless[patient]]
        own = np.isin(index.examples.patients, patients)
        return cls(snapshot, own, fold_without(index.folds[own].tolist()))

    def measure_name(self, options: Options) -> str:
        if options.measure not in ("", *self.snapshot.measures):
            raise CalcMapError(f"{self.snapshot.name}: no reader study has been adopted for this library")
        return options.measure or self.snapshot.default_measure


@dataclass(frozen=True, eq=False)
class Nearest:
    """Best first."""

    rows: Array
    offsets: Array  # from the query, as the measure sees them


@dataclass(frozen=True, eq=False)
class Ranking:
    measure: Measure
    origin: Array
    points: Array
    outcomes: Array  # NaN for the query's own patient
    squares: Array  # rough squared distances; infinite for a case that is ruled out

    def nearest(self, count: int, groups: Array, allowed: Array | None = None) -> Nearest:
        """With only the best of each group, such as a lesion or a patient.

        One product of a matrix and a vector has scored every case. The measure then looks closely at the best.
        """
        squares, looked_at = self.squares if allowed is None else np.where(allowed, self.squares, np.inf), _SHORTLIST
        while True:
            rows = np.sort(np.argpartition(squares, min(looked_at, len(squares) - 1))[:looked_at])
            rows = rows[np.isfinite(squares[rows])]
            offsets = self.measure.offsets(self.origin, self.points[rows], self.outcomes[rows])
            order = np.argsort(np.einsum("ij,ij->i", offsets, offsets), kind="stable")
            firsts = order[np.sort(np.unique(groups[rows[order]], return_index=True)[1])]
            if len(firsts) >= count or len(rows) < looked_at:
                return Nearest(rows[firsts[:count]], offsets[firsts[:count]])
            looked_at *= 4


def rank(query: Query, held_out: HeldOut, options: Options, progress: Progress = silent) -> Ranking:
    """Under the options' balance, feedback and filters. The query's own patient is ruled out."""
    snapshot, kind = held_out.snapshot, MEASURES[held_out.measure_name(options)]
    examples, measure = snapshot.index.examples, snapshot.models.get(kind, held_out.fold, progress)
    if options.balance:
        points, lengths = with_lengths(measure.transform(_balanced(examples.features, query, options.balance)))
    else:
        points, lengths = snapshot.models.points(kind, held_out.fold)
    origin = first_origin = measure.transform(query.features).mean(axis=0)
    for weight, ids in ((_TOWARDS, options.more_like), (-_AWAY, options.less_like)):
        if len(rows := snapshot.index.rows_of(ids)):
            origin = origin + weight * (points[rows].mean(axis=0) - first_origin)

    squares = lengths - points @ (2 * origin)
    squares[[row for row in np.flatnonzero(held_out.own) if row != held_out.let_in]] = np.inf
    if options.refined:
        disliked = np.isin(examples.lesions, examples.lesions[snapshot.index.rows_of(options.less_like)])
        squares[disliked | ~snapshot.index.where(options.filters.admits)] = np.inf
    return Ranking(measure, origin, points, np.where(held_out.own, np.nan, examples.malignant), squares)


def _balanced(features: Array, query: Query, balance: float) -> Array:
    """Drawing every case's features of one kind towards the query's makes them count less, under any measure."""
    weights = np.full(features.shape[1], 1 - abs(balance), np.float32)  # an encoding holds both kinds, so it fades
    weights[: len(FEATURES)] = np.where(_OF_SHAPE, min(1 - balance, 1), min(1 + balance, 1))
    return np.asarray(weights * features + (1 - weights) * query.features.mean(axis=0)[: len(weights)])
