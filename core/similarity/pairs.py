"""Pairs of cases with a similarity score from 0 to 10."""

from dataclasses import dataclass

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.features.catalogue import PAPER_COLUMNS
from calcmap.core.features.scaler import Scaler
from calcmap.core.learning.examples import Examples
from calcmap.core.learning.k_means import k_means
from calcmap.core.lexicon import term_agreement

PAPER_GROUPS, PAPER_PAIRS = 10, 600
FEWEST_PAIRS = 30  # that a measure will learn from


@dataclass(frozen=True, eq=False)
class ScoredPairs:
    rows: Array  # two rows of the examples, for each pair
    scores: Array

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, chosen: Array) -> "ScoredPairs":
        return ScoredPairs(self.rows[chosen], self.scores[chosen])

    def among(self, cases: Array) -> Array:
        """Which pairs have both their cases in the mask."""
        return np.asarray(cases[self.rows].all(axis=1))


def draw_pairs(
    examples: Examples,
    count: int = PAPER_PAIRS,
    groups: int = PAPER_GROUPS,
    seed: int = 0,
    excluding: Array | None = None,
) -> Array:
    """Wei et al.'s design: half within k-means groups, in proportion to their size, and half between them.

    No pair comes twice, from one patient, or from the rows of `excluding`.
    A library that cannot fill both halves gives fewer.
    """
    points = Scaler.fit(examples.features, PAPER_COLUMNS).unit(examples.features)
    group = k_means(points, min(groups, len(np.unique(points, axis=0))), starts=2, steps=300, seed=seed)[1]
    rng = np.random.default_rng(seed)
    first = rng.integers(len(points), size=40 * count)
    by_group, sizes = np.argsort(group, kind="stable"), np.bincount(group)
    fellow = by_group[(np.cumsum(sizes) - sizes)[group[first]] + rng.integers(sizes[group[first]])]
    stranger = rng.integers(len(points), size=len(first))

    def distinct(second: Array, wanted: Array, most: int) -> Array:
        wanted = wanted & (examples.patients[first] != examples.patients[second])
        pairs = np.sort(np.column_stack([first, second])[wanted], axis=1)
        if excluding is not None:
            pairs = pairs[~np.isin(pairs @ (len(points), 1), np.sort(excluding, axis=1) @ (len(points), 1))]
        return np.asarray(pairs[np.sort(np.unique(pairs, axis=0, return_index=True)[1])[:most]])

    within = distinct(fellow, np.ones(len(first), bool), count // 2)
    return np.vstack([within, distinct(stranger, group[first] != group[stranger], count - count // 2)])


def recorded_agreement(examples: Examples, rows: Array) -> ScoredPairs:
    """Scores from the terms and assessments recorded on each case. They are not readers' scores."""
    terms = np.array([term_agreement(*examples.descriptions[pair]) for pair in rows])
    assessments = 1 - np.abs(examples.suspicion[rows[:, 0]] - examples.suspicion[rows[:, 1]])
    return ScoredPairs(rows, 10 * np.where(np.isnan(assessments), terms, 0.7 * terms + 0.3 * assessments))


def reader_pairs(examples: Examples) -> ScoredPairs:
    """Those of the readers' scores whose two cases are both among the examples."""
    ids, scores = examples.reader_scores[:, :2].astype(int), examples.reader_scores[:, 2]
    present = np.isin(ids, examples.ids).all(axis=1)
    return ScoredPairs(np.searchsorted(examples.ids, ids[present]), scores[present])


def with_identities(pairs: ScoredPairs, examples: Examples) -> ScoredPairs:
    """Adds a 10 for each case with itself, and for two views of one lesion, as the paper does."""
    used = np.unique(pairs.rows)
    views = examples.view_pairs()
    rows = np.vstack([np.column_stack([used, used]), views[np.isin(views, used).all(axis=1)]])
    return ScoredPairs(np.vstack([pairs.rows, rows]), np.concatenate([pairs.scores, np.full(len(rows), 10.0)]))
