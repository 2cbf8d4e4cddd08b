"""How consistent readers are, with themselves and with each other."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.layout.mds import smacof
from calcmap.core.report import Figure, FigureTable, Plot, Series
from calcmap.core.studies.scores import ScoreSheet
from calcmap.core.studies.study import Study

_FEWEST = 5  # pairs behind a correlation
_SIGNIFICANT = 0.05
_SHARE_CHOSEN = 2 / 3  # the paper kept four of six


def spearman(a: Array, b: Array) -> tuple[float, float]:
    """Over the places where both have a score, with its one-sided p-value."""
    from scipy import stats  # slow to import

    both = np.isfinite(a + b)
    if both.sum() < _FEWEST or not (np.ptp(a[both]) and np.ptp(b[both])):
        return math.nan, math.nan
    found = stats.spearmanr(a[both], b[both], alternative="greater")
    return float(found.statistic), float(found.pvalue)


def kendalls_w(scores: Array) -> tuple[float, float]:
    """Concordance of readers (rows) on pairs (columns), corrected for ties, with its chi-square p-value."""
    from scipy import stats

    readers, pairs = scores.shape
    if readers < 2 or pairs < _FEWEST:
        return math.nan, math.nan
    if not np.ptp(scores, axis=1).any():
        return math.nan, math.nan
    friedman = stats.friedmanchisquare(*scores.T)
    return float(friedman.statistic / (readers * (pairs - 1))), float(friedman.pvalue)


def _mean(values: Array, axis: int | None = None) -> Array:
    """Of those that are not NaN, and NaN where none is."""
    counts = np.isfinite(values).sum(axis=axis)
    return np.asarray(np.where(counts, np.nansum(values, axis=axis) / np.maximum(counts, 1), np.nan))


def consensus(scores: Array) -> Array:
    """The mean score of each pair. Generosity is taken out first, or who happened to score a pair would show."""
    bias = np.zeros((len(scores), 1))
    for _ in range(10):
        bias = np.nan_to_num(_mean(scores - _mean(scores - bias, axis=0), axis=1))[:, None]
        bias -= bias.sum() / max(len(bias), 1)
    return np.asarray(np.clip(_mean(scores - bias, axis=0), 0, 10))


@dataclass(frozen=True, eq=False)
class Panel:
    readers: tuple[str, ...]
    first: Array  # (n_readers, n_pairs); NaN where there is no score
    again: Array  # (n_readers, n_pairs): the scores of the repeats

    @classmethod
    def of(cls, study: Study, sheets: Sequence[ScoreSheet]) -> Self:
        scores = np.full((2, len(sheets), len(study.pairs)), np.nan)
        for row, sheet in enumerate(sheets):
            for score in sheet.scores:
                scores[score.showing, row, score.pair] = score.value
        return cls(tuple(sheet.reader for sheet in sheets), *scores)

    def scores_of(self, readers: Sequence[str]) -> Array:
        return self.first[[self.readers.index(reader) for reader in readers]]

    def with_self(self, row: int) -> tuple[float, float]:
        return spearman(self.first[row], self.again[row])

    def with_others(self, row: int) -> tuple[float, float]:
        return spearman(self.first[row], consensus(np.delete(self.first, row, axis=0)))

    def most_consistent(self) -> list[str]:
        """The best two thirds on the repeats. Nobody who may be guessing is among them.

        A reader with few repeats so far is judged by agreement with the others.
        """
        merit = {}
        for row, reader in enumerate(self.readers):
            own, shared = self.with_self(row), self.with_others(row)
            enough = np.isfinite(self.first[row] + self.again[row]).sum() >= 3 * _FEWEST
            correlation, p = own if enough or math.isnan(shared[0]) else shared
            if p < _SIGNIFICANT and not (len(self.readers) > 2 and shared[1] >= _SIGNIFICANT):
                merit[reader] = correlation
        return sorted(merit, key=merit.__getitem__, reverse=True)[: math.ceil(_SHARE_CHOSEN * len(self.readers))]

    def disagreement(self, readers: Sequence[str]) -> float:
        """The mean squared error of one reader as a guess at the others' mean."""
        scores = self.scores_of(readers)
        return float(
            _mean(
                np.array([np.square(own - consensus(np.delete(scores, row, axis=0))) for row, own in enumerate(scores)])
            )
        )


def reader_table(panel: Panel) -> FigureTable:
    rows = {}
    for row, reader in enumerate(panel.readers):
        (own, own_p), (shared, _) = panel.with_self(row), panel.with_others(row)
        rows[reader] = {
            "pairs": Figure(int(np.isfinite(panel.first[row]).sum())),
            "mean": Figure(float(_mean(panel.first[row]))),
            "repeats": Figure(int(np.isfinite(panel.first[row] + panel.again[row]).sum())),
            "spearman": Figure(own),
            "p": Figure(max(own_p, 1e-300)),
            "with_others": Figure(shared),
        }
    columns = {
        "pairs": "Pairs scored",
        "mean": "Mean score",
        "repeats": "Repeats",
        "spearman": "Spearman, repeats",
        "p": "p",
        "with_others": "Spearman, others",
    }
    return FigureTable("readers", "Readers", "A reader who guesses has both correlations near 0.", columns, rows)


def concordance_table(panel: Panel, chosen: Sequence[str]) -> FigureTable:
    rows = {}
    for name, scores in (("all readers", panel.first), ("chosen readers", panel.scores_of(chosen))):
        # One who has barely begun would leave the rest few pairs in common.
        counts = np.isfinite(scores).sum(axis=1)
        scores = scores[counts >= counts.max(initial=0) / 2]
        common = scores[:, np.isfinite(scores).all(axis=0)] if len(scores) else scores[:, :0]
        w, p = kendalls_w(common)
        rows[name] = {
            "w": Figure(w),
            "p": Figure(max(p, 1e-300)),
            "readers": Figure(len(common)),
            "pairs": Figure(common.shape[1]),
        }
    note = (
        "Corrected for ties, on the pairs that all have scored. Readers under half as far as the furthest are left out."
    )
    return FigureTable(
        "concordance", "Agreement", note, {"w": "Kendall’s W", "p": "p", "readers": "Readers", "pairs": "Pairs"}, rows
    )


def reader_map(panel: Panel) -> Plot:
    """Wei et al.'s figure 6. Two readers with no pair in common have no distance, so the scaling is weighted."""
    from sklearn.decomposition import KernelPCA  # slow to import

    started = np.isfinite(panel.first).sum(axis=1) >= _FEWEST
    guessing = np.random.default_rng(0).integers(0, 11, panel.first.shape[1])
    scores = np.vstack([panel.first[started], consensus(panel.first[started]), guessing])
    distances = np.sqrt(_mean(np.square(scores[:, None] - scores), axis=2))
    weights, distances = np.isfinite(distances) * (1 - np.eye(len(scores))) + 1e-6, np.nan_to_num(distances)
    np.fill_diagonal(weights, 0)
    classical = KernelPCA(2, kernel="precomputed", eigen_solver="dense").fit_transform(-(distances**2) / 2)
    places = smacof(distances, weights, classical, 300)
    names = [*np.array(panel.readers, object)[started], "Mean", "Random"]
    series = tuple(
        Series(name, place[:1], place[1:], style="labelled") for name, place in zip(names, places, strict=True)
    )
    return Plot("readers", "Readers, by their scores", "Score points", "Score points", series)


def score_histogram(means: Array) -> Plot:
    counts = np.bincount(np.rint(means[np.isfinite(means)]).astype(int), minlength=11)
    return Plot(
        "mean_scores", "Mean scores of the chosen readers", "Score", "Pairs", (Series("pairs", np.arange(11), counts),)
    )
