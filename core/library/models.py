"""A library's trained models: one set on all patients, and one for each fold, which never saw that fold."""

import threading
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Protocol, Self, TypeVar

import numpy as np

from calcmap.core.annotation import DEFAULT_TERM_MODEL, TERM_MODELS
from calcmap.core.annotation.malignancy import MalignancyModel
from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError, blaming
from calcmap.core.features.appearance import Appearance
from calcmap.core.features.comparison import WORDED_COLUMNS
from calcmap.core.features.scaler import Scaler
from calcmap.core.learning.examples import FOLDS, Examples
from calcmap.core.learning.storage import model_from_bytes, model_to_bytes
from calcmap.core.library.index import Index
from calcmap.core.library.revisions import MODELS_FROM
from calcmap.core.progress import Progress, in_parallel, silent
from calcmap.core.similarity import DEFAULT_MEASURE, MEASURES, Measure
from calcmap.core.storage.database import transaction

# The folds whose patients a model never saw. None of them, for a patient who is not in the library.
LeftOut = frozenset[int]
EVERYONE: LeftOut = frozenset()
# Raise it when training changes: stored models are then passed over, and trained again.
MODELS_VERSION = 4
_TRAINING_CASES = 6_000


class _Trainable(Protocol):
    @classmethod
    def fit(cls, examples: Examples, progress: Progress = silent) -> Self: ...


Trained = TypeVar("Trained", bound=_Trainable)


@dataclass(frozen=True)
class _Kept:
    model: Any
    revision: int
    case_count: int


class Models:
    """A model is trained when it is first needed, and stored, so the next start finds it ready."""

    def __init__(self, file: Path, revision: int, oldest: int, index: Index, before: "Models | None") -> None:
        """Models trained before revision `oldest` saw a case that has since been deleted."""
        self._file, self._revision, self._oldest, self._index = file, revision, oldest, index
        self._kept: dict[tuple[str, LeftOut], _Kept] = {
            key: kept for key, kept in (before._kept.copy() if before else {}).items() if kept.revision >= oldest
        }
        self._training: dict[tuple[str, LeftOut], threading.Lock] = {}
        self.outdated: frozenset[tuple[type[_Trainable], LeftOut]] = frozenset()  # older ones answered in their place
        self._points: dict[Measure, tuple[Array, Array]] = {}

    def get(self, kind: type[Trained], left_out: LeftOut, progress: Progress = silent, wait: bool = True) -> Trained:
        """Without `wait`, the last one answers in place of one that is not trained on today's cases yet."""
        key = f"{kind.__name__} {MODELS_VERSION} {self._index.examples.features.encoder.id}", left_out
        last = self._kept.get(key) or self._stored(kind, key)
        # One that saw only a handful of today's cases would be no stand-in.
        if last is None or (last.revision != self._revision and (wait or 2 * last.case_count < len(self._index))):
            with self._training.setdefault(key, threading.Lock()):
                if not ((last := self._kept.get(key)) and last.revision == self._revision):
                    last = self._stored(kind, key)
                if not (last and last.revision == self._revision):
                    last = self._trained(kind, key, progress)
                self._kept[key] = last
        if last.revision != self._revision:
            self.outdated |= {(kind, left_out)}
        model: Trained = self._kept.setdefault(key, last).model
        return model

    def catch_up(self, progress: Progress = silent) -> None:
        while outdated := self.outdated:
            for kind, left_out in outdated:
                self.get(kind, left_out, progress)
            self.outdated -= outdated

    def points(self, measure: Measure) -> tuple[Array, Array]:
        """Every case under one measure, `with_lengths`."""
        if (points := self._points.get(measure)) is None:
            points = with_lengths(measure.transform(self._index.examples.features, self._index.examples.folds))
            self._points = dict([*self._points.items()][-1:]) | {measure: points}  # each is as large as the index
        return points

    def training_examples(self, left_out: LeftOut) -> Examples:
        examples = self._index.examples
        return examples[np.flatnonzero(~np.isin(examples.folds, list(left_out)))].sample(_TRAINING_CASES)

    @cached_property
    def worded_scaler(self) -> Scaler:
        return Scaler.fit(self.training_examples(EVERYONE).features, WORDED_COLUMNS)

    @cached_property
    def appearance(self) -> Appearance:
        """For maps of many cases, on which no label may move a case."""
        return Appearance.fit(self.training_examples(EVERYONE).features)

    def train_defaults(self, progress: Progress = silent) -> None:
        kinds: tuple[type[_Trainable], ...] = (
            MEASURES[DEFAULT_MEASURE],
            TERM_MODELS[DEFAULT_TERM_MODEL],
            MalignancyModel,
        )
        sets = (EVERYONE, *(frozenset([fold]) for fold in np.unique(self._index.examples.folds).tolist()))
        jobs = [(kind, left_out) for left_out in sets for kind in kinds if len(self._index)]
        for done, _ in enumerate(in_parallel(lambda job: self.get(*job), jobs), start=1):
            progress("Training", done, len(jobs))

    def _stored(self, kind: type[Trained], key: tuple[str, LeftOut]) -> _Kept | None:
        with suppress(CalcMapError):  # a damaged model is only a lost short cut
            with transaction(self._file) as tables:
                row = tables.one("models", name=key[0], fold=_as_number(key[1]))
            with blaming(self._file.parent, "a stored model is damaged"):
                if row and self._oldest <= row["revision"] <= self._revision:
                    return _Kept(model_from_bytes(kind, row["arrays"]), row["revision"], int(row["case_count"]))
        return None

    def _trained(self, kind: type[Trained], key: tuple[str, LeftOut], progress: Progress) -> _Kept:
        arrays, place = model_to_bytes(kind.fit(self.training_examples(key[1]), progress)), _as_number(key[1])
        # A read-only or full disk keeps the model in memory alone.
        with suppress(CalcMapError), transaction(self._file, write=True) as tables:
            stored = tables.one("models", "revision", name=key[0], fold=place) or {"revision": 0}
            if self._revision >= max(tables.facts().get(MODELS_FROM, 0), stored["revision"]):
                about = {"name": key[0], "fold": place, "revision": self._revision, "case_count": len(self._index)}
                tables.insert("models", about | {"arrays": arrays}, replace=True)
        return _Kept(model_from_bytes(kind, arrays), self._revision, len(self._index))


def _as_number(left_out: Iterable[int]) -> int:
    """One bit for each fold."""
    return sum(1 << fold for fold in range(FOLDS) if fold in left_out)


def with_lengths(points: Array) -> tuple[Array, Array]:
    """The points, and the square of each one's length."""
    return points, np.einsum("ij,ij->i", points, points)
