"""Simulated readers: a hidden similarity, plus each one's noise and bias. Their scores never leave the tests."""

import numpy as np
from scipy.stats import rankdata

from calcmap.core.features.catalogue import column_of
from calcmap.core.lexicon import term_agreement
from calcmap.core.studies.scores import Score, ScoreSheet


def _ranks(examples, *names):
    return rankdata(examples.features.measurements[:, [column_of(name) for name in names]], axis=0) / len(examples)


def worst_difference(examples, rows):
    """A pair is as alike as its least alike trait. No sum of squares has that form."""
    ranks = _ranks(examples, "count", "calcification_area", "cluster_area")
    return 10 * (1 - np.abs(ranks[rows[:, 0]] - ranks[rows[:, 1]]).max(axis=1))


def by_kinds(examples, rows):
    """Goes by the terms, which are no feature, and by whether two counts fall on one side of a threshold."""
    many = _ranks(examples, "count")[:, 0] > 0.5
    terms = np.array([term_agreement(*examples.descriptions[pair]) for pair in rows])
    return 1 + 6 * terms + 2.5 * (many[rows[:, 0]] == many[rows[:, 1]])


HIDDEN = (worst_difference, by_kinds)


def simulated_sheets(study, examples, hidden, noises=(0.7, 0.8, 0.9, 1.0, 1.6, None), seed=0):
    """A noise of None is the reader who guesses."""
    truth, sheets = hidden(examples, np.searchsorted(examples.ids, study.pairs)), []
    for number, noise in enumerate(noises):
        rng = np.random.default_rng([seed, number])
        bias, scores = rng.normal(0, 0.7), []
        for pair, showing in [*((pair, 1) for pair in study.repeats), *((pair, 0) for pair in range(len(study.pairs)))]:
            value = (
                rng.integers(11)
                if noise is None
                else np.clip(np.rint(truth[pair] + bias + rng.normal(0, noise)), 0, 10)
            )
            scores.append(Score(pair, showing, float(value), 1.0))
        sheets.append(ScoreSheet(study.id, f"simulated {'guesser' if noise is None else number + 1}", tuple(scores)))
    return sheets
