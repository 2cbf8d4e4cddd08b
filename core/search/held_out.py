"""A library with the query's own patient held out, from its cases and from its models."""

from dataclasses import dataclass

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError
from calcmap.core.library.keys import fold_of
from calcmap.core.library.models import LeftOut, Trained
from calcmap.core.library.snapshot import Snapshot
from calcmap.core.progress import Progress, silent
from calcmap.core.search.query import Options, Query


@dataclass(frozen=True, eq=False)
class HeldOut:
    snapshot: Snapshot
    own: Array  # (n_cases,): true for the query's own patient, and for all who may be her
    folds: LeftOut  # the folds of that patient, who has several if she has several ids
    by_fold: bool = False  # she could not be looked up, so all who share her fold are held out with her
    wait: bool = True  # whether to wait for new models where the library has changed
    let_in: int | None = None  # one own row to rank all the same, without its labels; for evaluation alone

    @classmethod
    def of(cls, query: Query, snapshot: Snapshot, wait: bool = True) -> "HeldOut":
        index, patients = snapshot.index, snapshot.index.examples.patients
        named = [patient for patient_id in query.patient_ids for patient in snapshot.patients_named(patient_id)]
        folds = [fold_of(patient_id) for patient_id in query.patient_ids]
        possible = _beyond_lookup(snapshot, folds)
        pictured = [patient for fingerprint in query.fingerprints for patient in index.patients_pictured(fingerprint)]
        if query.id_is_stated:  # a patient id that the user typed overrules a match of the pixels
            pictured = [each for each in pictured if index.nameless[each] or each in patients[possible]]
        own = np.isin(patients, named + pictured)
        own_folds = frozenset(index.examples.folds[own].tolist())
        if possible.any() and not (own & possible).any():
            return cls(snapshot, own | possible, own_folds | frozenset(folds), True, wait)
        return cls(snapshot, own, own_folds, False, wait)

    def model(self, kind: type[Trained], progress: Progress = silent) -> Trained:
        return self.snapshot.models.get(kind, self.folds, progress, self.wait)

    def measure_name(self, options: Options) -> str:
        if options.measure not in ("", *self.snapshot.measures):
            raise CalcMapError(f"{self.snapshot.name}: no reader study has been adopted for this library")
        return options.measure or self.snapshot.default_measure


def _beyond_lookup(snapshot: Snapshot, folds: list[int]) -> Array:
    """The cases in those folds whose patients were hashed under a key that this user lacks."""
    index, held = snapshot.index, {key.id for key in snapshot.keys}
    possible = np.zeros(len(index), bool)
    for rows in (rows for key_id, rows in index.rows_by_key.items() if folds and key_id not in held):
        possible[rows] = np.isin(index.examples.folds[rows], folds) | np.isin(index.alias_folds[rows], folds)
    return possible
