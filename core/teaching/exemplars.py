"""The cases of a library that are worth teaching from. Ids of cases come back, best first."""

from enum import StrEnum

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.features.catalogue import column_of
from calcmap.core.learning.examples import Examples
from calcmap.core.learning.kernels import squared_distances
from calcmap.core.lexicon import Pathology, term_agreement
from calcmap.core.library.labels import Labels
from calcmap.core.library.models import EVERYONE
from calcmap.core.library.snapshot import Snapshot

_LOOKED_AT = 3_000


class Difficulty(StrEnum):
    ANY = "any"
    EASY = "easy"
    HARD = "hard"


def _looks(snapshot: Snapshot) -> tuple[Examples, Array]:
    examples = snapshot.models.training_examples(EVERYONE).sample(_LOOKED_AT)
    return examples, snapshot.models.appearance(examples.features)


def _one_for_each_patient(examples: Examples, rows: Array, count: int) -> list[int]:
    return list(examples.ids[rows[np.sort(np.unique(examples.patients[rows], return_index=True)[1])][:count]].tolist())


def look_alikes(snapshot: Snapshot, count: int) -> list[tuple[int, int]]:
    """Pairs of a benign and a malignant case that look most alike. No patient comes twice."""
    examples, points = _looks(snapshot)
    benign = np.flatnonzero(
        snapshot.index.where(_is_benign)[np.searchsorted(snapshot.index.examples.ids, examples.ids)]
    )
    # Two crops in which next to nothing was found look alike, but teach nothing.
    benign, malignant = (
        rows[_is_well_marked(examples)[rows]] for rows in (benign, np.flatnonzero(examples.malignant == 1))
    )
    squares = squared_distances(points[benign], points[malignant])
    squares[examples.patients[benign, None] == examples.patients[malignant]] = np.inf
    pairs: list[tuple[int, int]] = []
    while len(pairs) < count and np.isfinite(squares.min(initial=np.inf)):
        first, second = np.unravel_index(squares.argmin(), squares.shape)
        rows = [benign[first], malignant[second]]
        pairs.append((int(examples.ids[rows[0]]), int(examples.ids[rows[1]])))
        squares[np.isin(examples.patients[benign], examples.patients[rows])] = np.inf
        squares[:, np.isin(examples.patients[malignant], examples.patients[rows])] = np.inf
    return pairs


def _is_benign(labels: Labels) -> bool:
    return labels.pathology in (Pathology.BENIGN, Pathology.BENIGN_WITHOUT_CALLBACK)


def _is_well_marked(examples: Examples) -> Array:
    return np.asarray(examples.features.measurements[:, column_of("count")] >= 3)


def typical_cases(snapshot: Snapshot, count: int) -> dict[str, list[int]]:
    """For each term, the cases nearest the middle of those that have it. Cases with few other terms are preferred."""
    examples, points = _looks(snapshot)
    typical = {}
    for term, has in zip(examples.vocabulary, examples.terms.T, strict=True):
        rows = np.flatnonzero(has)
        oddness = np.linalg.norm(points[rows] - np.median(points[rows], axis=0), axis=1)
        typical[term] = _one_for_each_patient(
            examples, rows[np.lexsort((oddness, examples.terms[rows].sum(axis=1) > 2))], count
        )
    return typical


def draw_cases(
    snapshot: Snapshot, count: int, term: str = "", difficulty: Difficulty = Difficulty.ANY, seed: int | None = None
) -> list[int]:
    """At random. A case is easy where other patients who look like it were described as it was."""
    examples, points = _looks(snapshot)
    rng = np.random.default_rng(seed)
    rows = rng.permutation(
        [row for row, terms in enumerate(examples.descriptions) if terms and term in ("", *terms)]
    ).astype(int)[:500]
    if difficulty is not Difficulty.ANY and len(rows):
        squares = squared_distances(points[rows], points)
        squares[examples.patients[rows, None] == examples.patients] = np.inf
        nearest = examples.descriptions[squares.argsort(axis=1)[:, :8]]
        ease = np.array(
            [
                np.mean([term_agreement(own, other) for other in others])
                for own, others in zip(examples.descriptions[rows], nearest, strict=True)
            ]
        )
        ranks = np.argsort(np.argsort(-ease if difficulty is Difficulty.EASY else ease, kind="stable"))
        rows = rows[np.argsort(np.maximum(ranks, len(rows) // 3), kind="stable")]
    return _one_for_each_patient(examples, rows, count)
