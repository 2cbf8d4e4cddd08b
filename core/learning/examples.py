"""The cases that a model is fitted on."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.features.matrix import Features

# Under this many patients, a term has too few examples, and a label teaches a model nothing.
ENOUGH_PATIENTS = 10
# Patients fall into so many folds. Whatever concerns a patient is done by models that never saw her fold.
FOLDS = 10


@dataclass(frozen=True, eq=False)
class Examples:
    """One row for each view. NaN, or no terms at all, means that nothing was recorded."""

    features: Features
    patients: Array  # whole numbers
    folds: Array  # of the patients
    lesions: Array  # whole numbers
    descriptions: Array  # tuples of terms
    malignant: Array
    biopsied: Array
    suspicion: Array  # the BI-RADS assessment, from 0 (benign) to 1
    ids: Array
    # By id, of those that have not been deleted since. They are large, and few models need them.
    read_textures: Callable[[Array], dict[int, Array]]
    reader_scores: Array = field(default_factory=lambda: np.zeros((0, 3)))  # two ids and their mean score

    def __len__(self) -> int:
        return len(self.features)

    def __getitem__(self, rows: Array) -> "Examples":
        arrays = {name: value[rows] for name, value in vars(self).items() if name in _COLUMNS}
        return replace(self, **arrays)

    def with_textures(self) -> tuple["Examples", Array]:
        """Those that are still in the library, and their textures: (n_cases, n_regions, n_values)."""
        found = self.read_textures(self.ids)
        return self[np.isin(self.ids, list(found))], np.array(list(found.values()))

    @cached_property
    def vocabulary(self) -> tuple[str, ...]:
        return tuple(sorted({term for terms in set(self.descriptions) for term in terms}))

    @cached_property
    def terms(self) -> Array:
        """Whether each case has each term of the vocabulary."""
        has = [[term in terms for term in self.vocabulary] for terms in self.descriptions]
        return np.array(has, bool).reshape(len(self), len(self.vocabulary))

    @property
    def described(self) -> Array:
        return np.array([bool(terms) for terms in self.descriptions], bool)

    @property
    def patient_count(self) -> int:
        return len(np.unique(self.patients))

    def sample(self, most: int) -> "Examples":
        """At most so many cases, whole patients at a time, so that a lesion's views stay together."""
        if len(self) <= most:
            return self
        scored = np.isin(self.ids, self.reader_scores[:, :2])  # readers' time is dear, so these come first
        return self[np.sort(np.lexsort((self._shuffled_patients(), ~scored))[:most])]

    def splits(self, count: int) -> Iterator[tuple[Array, Array]]:
        """Masks to train and to test on. No patient is in both."""
        folds = self._shuffled_patients() % count
        return ((folds != fold, folds == fold) for fold in np.unique(folds))

    def view_pairs(self) -> Array:
        """Pairs of rows that show one lesion."""
        order = np.argsort(self.lesions, kind="stable")
        same = self.lesions[order[1:]] == self.lesions[order[:-1]]
        return np.column_stack([order[:-1][same], order[1:][same]])

    def _shuffled_patients(self) -> Array:
        distinct, numbers = np.unique(self.patients, return_inverse=True)
        return np.asarray(np.random.default_rng(0).permutation(len(distinct))[numbers])


_COLUMNS = ("features", "patients", "folds", "lesions", "descriptions", "malignant", "biopsied", "suspicion", "ids")


def once_each(patients: Array) -> Array:
    """Weights under which each patient counts once, however many views and lesions there are."""
    _, numbers, counts = np.unique(patients, return_inverse=True, return_counts=True)
    return np.asarray(1 / counts[numbers])
