"""A library's trained models: one set on all patients, and one for each fold, which never saw that fold."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Protocol, Self, TypeVar

import numpy as np

from calcmap.core.annotation import DEFAULT_TERM_MODEL, TERM_MODELS
from calcmap.core.annotation.malignancy import MalignancyModel
from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError
from calcmap.core.features.appearance import Appearance
from calcmap.core.features.comparison import WORDED_COLUMNS
from calcmap.core.features.scaler import Scaler
from calcmap.core.learning.examples import Examples
from calcmap.core.learning.storage import model_from_bytes, model_to_bytes
from calcmap.core.library import database
from calcmap.core.library.index import Index
from calcmap.core.progress import Progress, in_parallel, silent
from calcmap.core.similarity import DEFAULT_MEASURE, MEASURES, Measure

FOLDS = 10
EVERYONE = -1  # the "fold" of a patient who is not in the library
# Raise it when training changes: stored models are then passed over, and trained again.
MODELS_VERSION = 2
_TRAINING_CASES = 6_000


def fold_without(folds: Iterable[int]) -> int:
    """That of the models which saw none of these folds. One patient lies in several where she has several ids."""
    distinct = set(folds)
    return FOLDS + sum(1 << fold for fold in distinct) if len(distinct) > 1 else next(iter(distinct), EVERYONE)


def _left_out_by(fold: int) -> list[int]:
    return [each for each in range(FOLDS) if (fold - FOLDS) >> each & 1] if fold >= FOLDS else [fold]


class _Trainable(Protocol):
    @classmethod
    def fit(cls, examples: Examples, progress: Progress = silent) -> Self: ...


Model = TypeVar("Model", bound=_Trainable)


class Models:
    """A model is trained when it is first needed, and stored, so the next start finds it ready."""

    def __init__(self, file: Path, revision: int, index: Index) -> None:
        self._file, self._revision, self._index = file, revision, index
        self._ready: dict[tuple[type, int], object] = {}
        self._training: dict[tuple[type, int], threading.Lock] = {}
        self._points: dict[tuple[type, int], tuple[Array, Array]] = {}

    def get(self, kind: type[Model], fold: int, progress: Progress = silent) -> Model:
        with self._training.setdefault((kind, fold), threading.Lock()):
            if not isinstance(model := self._ready.get((kind, fold)), kind):
                model = self._ready[kind, fold] = self._stored(kind, fold) or self._trained(kind, fold, progress)
            return model

    def points(self, kind: type[Measure], fold: int, progress: Progress = silent) -> tuple[Array, Array]:
        """Every case under one measure, `with_lengths`."""
        if (points := self._points.get((kind, fold))) is None:
            points = with_lengths(self.get(kind, fold, progress).transform(self._index.examples.features))
            self._points = dict([*self._points.items()][-1:]) | {(kind, fold): points}  # each is as large as the index
        return points

    def training_examples(self, fold: int) -> Examples:
        return self._index.examples[np.flatnonzero(~np.isin(self._index.folds, _left_out_by(fold)))].sample(
            _TRAINING_CASES
        )

    @cached_property
    def worded_scaler(self) -> Scaler:
        return Scaler.fit(self.training_examples(EVERYONE).features, WORDED_COLUMNS)

    @cached_property
    def appearance(self) -> Appearance:
        """For maps of many cases, on which a learned measure would show the outcomes better parted than they are."""
        return Appearance.fit(self.training_examples(EVERYONE).features)

    def train_defaults(self, progress: Progress = silent) -> None:
        kinds: tuple[type[_Trainable], ...] = (
            MEASURES[DEFAULT_MEASURE],
            TERM_MODELS[DEFAULT_TERM_MODEL],
            MalignancyModel,
        )
        jobs = [(kind, fold) for fold in (EVERYONE, *np.unique(self._index.folds).tolist()) for kind in kinds]
        for done, _ in enumerate(in_parallel(lambda job: self.get(*job), jobs if len(self._index) else [])):
            progress("Training", done + 1, len(jobs))

    def _stored(self, kind: type[Model], fold: int) -> Model | None:
        # A damaged model is only a lost short cut.
        with suppress(CalcMapError), database.transaction(self._file) as db:
            found = db.execute(
                f"SELECT arrays FROM models WHERE name = ? AND fold = ? AND ? = {_REVISION}",
                [self._name(kind), fold, self._revision],
            ).fetchone()
            return model_from_bytes(kind, found[0]) if found else None
        return None

    def _trained(self, kind: type[Model], fold: int, progress: Progress) -> Model:
        arrays = model_to_bytes(kind.fit(self.training_examples(fold), progress))
        # A read-only or full disk keeps the model in memory alone.
        with suppress(CalcMapError), database.transaction(self._file, write=True) as db:
            db.execute(
                f"INSERT OR REPLACE INTO models SELECT ?, ?, ? WHERE ? = {_REVISION}",
                [self._name(kind), fold, arrays, self._revision],
            )
        return model_from_bytes(kind, arrays)

    def _name(self, kind: type) -> str:
        """One library may be opened on machines with and without the encoder."""
        return f"{kind.__name__} {MODELS_VERSION}{' encoded' * self._index.uses_encoder}"


_REVISION = "(SELECT value FROM facts WHERE name = 'revision')"


def with_lengths(points: Array) -> tuple[Array, Array]:
    """The points, and the square of each one's length."""
    return points, np.einsum("ij,ij->i", points, points)
