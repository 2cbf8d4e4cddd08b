"""All that a search reads, in memory, as it stood at one revision of the library."""

import json
import sqlite3
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import Any, Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError
from calcmap.core.features.catalogue import ENCODING_LENGTH, FEATURES, is_encoded
from calcmap.core.learning.examples import Examples
from calcmap.core.lexicon import TERMS, Axis, Pathology
from calcmap.core.library.labels import SUSPICION, Labels

NAMELESS = "?"  # starts the key of a patient whom no id can look up: she had none, or came in an export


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


@dataclass(frozen=True, eq=False)
class Index:
    """Rows are in the order of the cases' ids."""

    examples: Examples
    case_ids: tuple[str, ...]
    folds: Array
    patient_numbers: dict[str, int]  # by keyed hash
    aliases: dict[str, int]  # the same, by the id in their images' headers
    fingerprints: Array
    label_sets: tuple[Labels, ...]  # the distinct labels, which are far fewer than the cases
    label_set_of: Array

    @classmethod
    def read(cls, database: sqlite3.Connection, read_textures: Callable[[Array], Array], with_encodings: bool) -> Self:
        rows = database.execute(
            "SELECT id, case_id, patient, fold, lesion, fingerprint, features,"
            " json_remove(labels, '$.age', '$.histology', '$.proof', '$.wording', '$.notes', '$.side')"
            " FROM cases ORDER BY id"
        ).fetchall()
        ids, case_ids, patients, folds, lesions, fingerprints, blobs, texts = (
            zip(*rows, strict=True) if rows else ((),) * 8
        )
        width = len(FEATURES) + ENCODING_LENGTH * with_encodings
        features = np.frombuffer(b"".join(blob[: 4 * width] for blob in blobs), "<f4").reshape(len(rows), width)
        if not np.isfinite(features).all():
            raise CalcMapError("the library’s features are damaged")
        label_set_of, distinct = _numbered(texts)
        label_sets = tuple(Labels.from_json(json.loads(text)) for text in distinct)
        patient_of, patient_numbers = _numbered(patients)

        def outcome(is_so: Callable[[Pathology], bool]) -> Array:
            return np.array([is_so(s.pathology) if s.pathology else np.nan for s in label_sets], float)[label_set_of]

        pairs = np.array(database.execute("SELECT first, second, score FROM reader_scores").fetchall(), float)
        # An id that several patients share, such as ANONYMOUS, names none of them.
        aliases = database.execute(
            "SELECT alias, patient FROM cases WHERE alias != '' GROUP BY alias HAVING count(DISTINCT patient) = 1"
        )
        examples = Examples(
            features=features,
            patients=patient_of,
            lesions=_numbered(lesions)[0],
            descriptions=_objects([tuple(sorted(set(s.terms) - set(s.suggested))) for s in label_sets])[label_set_of],
            malignant=outcome(lambda pathology: pathology is Pathology.MALIGNANT),
            biopsied=outcome(lambda pathology: pathology is not Pathology.BENIGN_WITHOUT_CALLBACK),
            suspicion=np.array([SUSPICION.get(s.assessment, np.nan) for s in label_sets], float)[label_set_of],
            ids=np.array(ids, int),
            read_textures=read_textures,
            reader_scores=pairs.reshape(-1, 3),
        )
        return cls(
            examples,
            case_ids,
            np.array(folds, int),
            patient_numbers,
            {alias: patient_numbers[patient] for alias, patient in aliases},
            np.array(fingerprints, "S32"),
            label_sets,
            label_set_of,
        )

    def __len__(self) -> int:
        return len(self.case_ids)

    @property
    def uses_encoder(self) -> bool:
        """Every case has an encoding, and this machine can give a query one too."""
        return is_encoded(self.examples.features)

    def row_of(self, case: int) -> int | None:
        row = int(np.searchsorted(self.examples.ids, case))
        return row if row < len(self) and self.examples.ids[row] == case else None

    def rows_of(self, cases: Iterable[int]) -> Array:
        return np.array([row for case in cases if (row := self.row_of(case)) is not None], int)

    def patient_named(self, key: str) -> int | None:
        return self.patient_numbers.get(key, self.aliases.get(key))

    @cached_property
    def nameless(self) -> Array:
        """By patient number."""
        return np.array([key.startswith(NAMELESS) for key in self.patient_numbers], bool)

    def patients_pictured(self, fingerprint: str) -> list[int]:
        """The patients under whom the library holds crops of this image."""
        return list(self.examples.patients[self.fingerprints == fingerprint.encode()].tolist())

    def labels_at(self, row: int) -> Labels:
        """Without the free text, side and age, which only `Library.cases` reads."""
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
