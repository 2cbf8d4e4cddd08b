"""All that a search reads, in memory, as it stood at one revision of the library."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, partial
from itertools import compress
from pathlib import Path
from typing import Any, Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.encoder.protocol import Encoder
from calcmap.core.errors import accessing, passing_over_damage
from calcmap.core.features.catalogue import FEATURES, MEASUREMENTS_VERSION
from calcmap.core.features.matrix import Features
from calcmap.core.features.texture import TEXTURES_SHAPE
from calcmap.core.learning.examples import FOLDS, Examples
from calcmap.core.lexicon import TERMS, Axis, Pathology
from calcmap.core.library.keys import NAMELESS
from calcmap.core.library.labels import SUSPICION, Labels
from calcmap.core.storage.database import transaction
from calcmap.core.storage.tables import Tables


class Fact(Enum):
    """Keys of `Index.patients_with`, beside the terms."""

    OUTCOME = auto()  # any known outcome; paired with an acquisition, a known outcome on that kind of image
    MALIGNANT = auto()


def _numbered(keys: Iterable[Any]) -> tuple[Array, dict[Any, int]]:
    """Each key as the order in which it first appears."""
    numbers: dict[Any, int] = {}
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys], int), numbers


def _objects(items: Sequence[object]) -> Array:
    return np.fromiter(items, object, len(items))


def _sound_rows(
    tables: Tables, encoder: Encoder
) -> tuple[list[tuple[Any, ...]], Features, dict[str, Labels], tuple[str, ...]]:
    """The rows without their numbers, those numbers, the labels by their text, and the case ids of damaged rows."""
    every, labels = tables.searchable(encoder.id, MEASUREMENTS_VERSION), {}
    for text in {row[-1] for row in every} - {None}:
        with passing_over_damage():
            labels[text] = Labels.from_text(text)
    lengths = 4 * len(FEATURES), 4 * encoder.width
    whole = [row for row in every if row[-1] in labels and (len(row[-3]), len(row[-2])) == lengths]
    measurements, encodings = (
        np.frombuffer(b"".join(row[column] for row in whole), "<f4").reshape(len(whole), length // 4)
        for column, length in zip((-3, -2), lengths, strict=True)
    )
    features = Features(measurements, encodings, encoder)
    finite = np.isfinite(measurements).all(axis=1) & np.isfinite(encodings).all(axis=1)
    rows = [(*row[:-3], row[-1]) for row in compress(whole, finite.tolist())]
    damaged = tuple({row[1] for row in every} - {row[1] for row in rows}) if len(rows) < len(every) else ()
    return rows, features if finite.all() else features[finite], labels, damaged


def _unshared(aliases: Sequence[str], patients: Sequence[int]) -> dict[str, int]:
    """The patient of each header id. An id that several patients share is left out."""
    pairs = {(alias, patient) for alias, patient in zip(aliases, patients, strict=True) if alias}
    holders = Counter(alias for alias, _ in pairs)
    return {alias: patient for alias, patient in pairs if holders[alias] == 1}


def _read_textures(file: Path, ids: Array) -> dict[int, Array]:
    with transaction(file) as tables:
        rows = {case: tables.one("crops", "textures", id=case) for case in ids.tolist()}
    with accessing(file.parent, "a case’s textures are damaged", ValueError, TypeError):
        return {
            case: np.frombuffer(row["textures"], "<f2").reshape(TEXTURES_SHAPE) for case, row in rows.items() if row
        }


@dataclass(frozen=True, eq=False)
class Index:
    """Rows are in the order of the cases' ids."""

    examples: Examples
    case_ids: tuple[str, ...]
    patient_numbers: dict[str, int]  # by keyed hash
    aliases: dict[str, int]  # the same, by the id in their images' headers
    alias_folds: Array  # (n_cases,): the fold of that id, or -1
    rows_by_key: dict[str, Array]  # of the patients who can be looked up, by the id of the key that it takes
    fingerprints: Array  # (n_cases,)
    label_sets: tuple[Labels, ...]  # the distinct labels, which are far fewer than the cases
    label_set_of: Array  # (n_cases,)
    damaged: tuple[str, ...]  # the case ids of those that could not be read, and are left out

    @classmethod
    def read(cls, tables: Tables, file: Path, encoder: Encoder) -> Self:
        rows, features, labels, damaged = _sound_rows(tables, encoder)
        ids, case_ids, patients, aliases, folds, alias_folds, keys, lesions, fingerprints, texts = (
            zip(*rows, strict=True) if rows else ((),) * 10
        )
        label_set_of, distinct = _numbered(texts)
        label_sets = tuple(labels[text] for text in distinct)
        patient_of, patient_numbers = _numbered(map(str, patients))

        def outcome(is_so: Callable[[Pathology], bool]) -> Array:
            return np.array([is_so(s.pathology) if s.pathology else np.nan for s in label_sets], float)[label_set_of]

        examples = Examples(
            features=features,
            patients=patient_of,
            folds=np.array(folds, int) % FOLDS,
            lesions=_numbered(lesions)[0],
            descriptions=_objects([tuple(sorted(set(s.terms) - set(s.suggested))) for s in label_sets])[label_set_of],
            malignant=outcome(lambda pathology: pathology is Pathology.MALIGNANT),
            biopsied=outcome(lambda pathology: pathology is not Pathology.BENIGN_WITHOUT_CALLBACK),
            suspicion=np.array([SUSPICION.get(s.assessment, np.nan) for s in label_sets], float)[label_set_of],
            ids=np.array(ids, int),
            read_textures=partial(_read_textures, file),
            reader_scores=np.array(tables.select("reader_scores", "first", "second", "score"), float).reshape(-1, 3),
        )
        key_of, key_ids = _numbered(
            "" if str(p).startswith(NAMELESS) else k for p, k in zip(patients, keys, strict=True)
        )
        return cls(
            examples,
            tuple(map(str, case_ids)),
            patient_numbers,
            _unshared(aliases, patient_of.tolist()),
            np.array(alias_folds, int),
            {key: np.flatnonzero(key_of == number) for key, number in key_ids.items() if key},
            np.array(fingerprints, "S32"),
            label_sets,
            label_set_of,
            damaged,
        )

    def __len__(self) -> int:
        return len(self.case_ids)

    def row_of(self, case: int) -> int | None:
        row = int(np.searchsorted(self.examples.ids, case))
        return row if row < len(self) and self.examples.ids[row] == case else None

    def rows_of(self, cases: Iterable[int]) -> Array:
        return np.array([row for case in cases if (row := self.row_of(case)) is not None], int)

    def patient_hashed(self, hashed: str) -> int | None:
        return self.patient_numbers.get(hashed, self.aliases.get(hashed))

    @cached_property
    def nameless(self) -> Array:
        """By patient number."""
        return np.array([key.startswith(NAMELESS) for key in self.patient_numbers], bool)

    def patients_pictured(self, fingerprint: str) -> list[int]:
        """The patients under whom the library holds crops of this image."""
        return list(self.examples.patients[self.fingerprints == fingerprint.encode()].tolist())

    def labels_at(self, row: int) -> Labels:
        """Without the free text, side and age, which only `CaseFile.cases` reads."""
        return self.label_sets[int(self.label_set_of[row])]

    def where(self, wanted: Callable[[Labels], bool]) -> Array:
        return np.array([wanted(labels) for labels in self.label_sets], bool)[self.label_set_of]

    @cached_property
    def axes(self) -> dict[str, Axis]:
        """The axis of every term in use, a site's own included."""
        used = {term: Axis.DISTRIBUTION for labels in self.label_sets for term in labels.distribution}
        used |= {term: Axis.MORPHOLOGY for labels in self.label_sets for term in labels.morphology}
        return {term: TERMS[term].axis if term in TERMS else axis for term, axis in used.items()}

    @cached_property
    def views(self) -> list[str]:
        return sorted({labels.view for labels in self.label_sets} - {""})

    def patients_with(self, without: Array) -> Counter[object]:
        """How many patients have each term, acquisition and outcome, leaving out the rows of a mask."""
        return self._census - self._count_patients(np.flatnonzero(without))

    @cached_property
    def _census(self) -> Counter[object]:
        return self._count_patients(np.arange(len(self)))

    def _count_patients(self, rows: Array) -> Counter[object]:
        present, set_of = np.unique(self.label_set_of[rows], return_inverse=True)
        holders: dict[object, list[int]] = {}
        for place, labels in enumerate(self.label_sets[number] for number in present):
            outcomes = (Fact.OUTCOME, (Fact.OUTCOME, labels.acquisition)) if labels.pathology else ()
            malignant = (Fact.MALIGNANT,) if labels.pathology is Pathology.MALIGNANT else ()
            for fact in (*(set(labels.terms) - set(labels.suggested)), *outcomes, *malignant):
                holders.setdefault(fact, []).append(place)
        patients = self.examples.patients[rows]
        return Counter(
            {
                fact: int(np.count_nonzero(np.bincount(patients[np.isin(set_of, places)])))
                for fact, places in holders.items()
            }
        )
