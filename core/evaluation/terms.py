"""How well terms and whole descriptions are suggested, with the tables of Petkova and Ballesteros."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import product

import numpy as np

from calcmap.core.annotation.relevance import (
    Clustering,
    Kind,
    RelevanceModel,
    RelevanceParameters,
    categories_from_concepts,
)
from calcmap.core.annotation.tuned import PAPER_SETTINGS, TRAINING_CASES, choose_settings
from calcmap.core.annotation.visterms import Textures, Visterms
from calcmap.core.arrays import Array
from calcmap.core.evaluation.bootstrap import Bootstrap, figure, mean_of
from calcmap.core.evaluation.trials import Trial
from calcmap.core.learning.examples import ENOUGH_PATIENTS, Examples
from calcmap.core.lexicon import TERMS, Axis
from calcmap.core.library.snapshot import Snapshot
from calcmap.core.progress import Progress, in_parallel
from calcmap.core.report import Figure, FigureTable

_TERM_COLUMNS = {"map": "Mean average precision", "f_measure": "F-measure"}
_FIRST_COLUMNS = {"first_recall": "First morphology: mean recall", "first_right": "First morphology: right"}
_WAYS = {
    "error_direct": "Error, direct",
    "error_concepts": "Error, concepts",
    "error_weighted": "Error, weighted",
}
_TERMS_NOTE = (
    "Over terms with 10 cases or more. For the F-measure, each case gets as many terms as cases have on average."
    " A term’s recall is the share of its cases for which it is suggested first; chance is always the commonest."
)
_PAPER_NOTE = (
    "Error: how often the first category, a whole description, is wrong; ranked directly, or from plain or weighted"
    " concepts. Chance is always naming the commonest. Smoothing and K are cross-validated inside each fold."
)
_VARIANTS = {
    "CMRM": (Textures.AT_REPRESENTATION, PAPER_SETTINGS[Kind.CMRM]),
    **{
        f"{kind} by {clustering}": (
            Textures.AT_REPRESENTATION,
            replace(PAPER_SETTINGS[kind], clustering=clustering),
        )
        for kind, clustering in product((Kind.CQL, Kind.CBDM), Clustering)
    },
    **{
        f"{kind} on {textures}": (textures, PAPER_SETTINGS[kind])
        for kind, textures in product((Kind.CQL, Kind.CBDM), Textures)
        if textures is not Textures.AT_REPRESENTATION
    },
}


def term_figures(queries: Examples, trials: Mapping[str, Trial], bootstrap: Bootstrap) -> FigureTable:
    rows = {
        name: _term_row(queries, trial.term_scores, bootstrap) | _first_row(queries, trial.first_morphology, bootstrap)
        for name, trial in trials.items()
    }
    forms = np.flatnonzero(_morphologies(queries))
    commonest = [queries.vocabulary[term] for term in forms[np.argsort(queries.terms.sum(axis=0)[forms])[-1:]]]
    always = _first_row(queries, np.array((commonest or [""]) * len(queries), object), bootstrap)
    rows["chance"] = _by_chance(queries) | {key: Figure(each.value) for key, each in always.items()}
    return FigureTable("term_models", "Terms", _TERMS_NOTE, _TERM_COLUMNS | _FIRST_COLUMNS, rows)


def _morphologies(queries: Examples) -> Array:
    """(n_terms,): which of the vocabulary are morphologies of the lexicon."""
    return np.array([term in TERMS and TERMS[term].axis is Axis.MORPHOLOGY for term in queries.vocabulary], bool)


def _first_row(queries: Examples, first: Array, bootstrap: Bootstrap) -> dict[str, Figure]:
    """`first` is the morphology that leads for each query."""
    forms = _morphologies(queries)
    truth, named = queries.terms[:, forms], first[:, None] == np.array(queries.vocabulary, object)[forms]
    common = np.flatnonzero(truth.sum(axis=0) >= ENOUGH_PATIENTS)
    recalls = [bootstrap.mean(np.where(truth[:, term], named[:, term], np.nan)) for term in common]
    right = np.where(truth.any(axis=1), (truth & named).any(axis=1), np.nan)
    return {"first_recall": figure(mean_of(recalls)), "first_right": figure(bootstrap.mean(right))}


def _terms_per_case(queries: Examples) -> int:
    return max(1, round(queries.terms.sum() / max(queries.described.sum(), 1)))


def _term_row(queries: Examples, scores: Array, bootstrap: Bootstrap) -> dict[str, Figure]:
    described = queries.described
    truth, scores, bootstrap = queries.terms[described], scores[described], bootstrap[described]
    common = np.flatnonzero(truth.sum(axis=0) >= ENOUGH_PATIENTS)
    chosen = np.argsort(np.argsort(-scores, axis=1, kind="stable"), axis=1) < _terms_per_case(queries)
    return {
        "map": figure(mean_of([bootstrap.average_precision(truth[:, term], scores[:, term]) for term in common])),
        "f_measure": figure(mean_of([bootstrap.f_measure(truth[:, term], chosen[:, term]) for term in common])),
    }


def _by_chance(queries: Examples) -> dict[str, Figure]:
    counts = queries.terms.sum(axis=0)
    precision = counts[counts >= ENOUGH_PATIENTS] / max(queries.described.sum(), 1)
    if not len(precision):
        return {}
    recall = _terms_per_case(queries) / len(counts)
    return {
        "map": Figure(float(precision.mean())),
        "f_measure": Figure(float(np.mean(2 * precision * recall / (precision + recall)))),
    }


def relevance_figures(snapshot: Snapshot, rows: Array, bootstrap: Bootstrap, progress: Progress) -> FigureTable:
    queries, folds = snapshot.index.examples[rows], snapshot.index.examples.folds[rows]
    scores = {name: np.zeros(queries.terms.shape) for name in _VARIANTS}
    errors = {(name, way): np.full(len(rows), np.nan) for name in (*_VARIANTS, "chance") for way in _WAYS}

    def run(fold: int) -> None:
        training, places = (
            snapshot.models.training_examples(frozenset([fold])),
            np.flatnonzero((folds == fold) & queries.described),
        )
        training, known = training[training.described].sample(TRAINING_CASES).with_textures()
        asked, new = queries[places].with_textures()
        if not (len(training) and len(asked) == len(places) > 0):
            return
        words = training.terms.astype(int)
        categories, first, category_of = np.unique(words, axis=0, return_index=True, return_inverse=True)
        descriptions, as_words = (
            training.descriptions[first],
            np.eye(len(first), dtype=int)[category_of.ravel()],
        )
        vocabularies = {textures: Visterms.fit(known, textures) for textures in Textures}
        shared = np.array([[term == own for term in queries.vocabulary] for own in training.vocabulary])
        for name, (textures, start) in _VARIANTS.items():
            seen, unseen = (vocabularies[textures].counts(part) for part in (known, new))
            settings: RelevanceParameters = choose_settings(training, seen, start)
            concepts = RelevanceModel.fit(words, seen, settings).predict(unseen)
            scores[name][places] = concepts @ shared
            rankings = (
                RelevanceModel.fit(as_words, seen, settings).predict(unseen),
                *(categories_from_concepts(concepts, categories, weighted) for weighted in (False, True)),
            )
            for way, ranking in zip(_WAYS, rankings, strict=True):
                errors[name, way][places] = descriptions[ranking.argmax(axis=1)] != asked.descriptions
                errors["chance", way][places] = descriptions[[as_words.sum(axis=0).argmax()]] != asked.descriptions

    distinct = np.unique(folds).tolist()
    for done, _ in enumerate(in_parallel(run, distinct), start=1):
        progress("Evaluating the relevance models", done, len(distinct))
    table = {name: _term_row(queries, score, bootstrap) for name, score in scores.items()} | {
        "chance": _by_chance(queries)
    }
    for (name, way), wrong in errors.items():
        table[name][way] = figure(bootstrap.mean(wrong), interval=name != "chance")
    return FigureTable("relevance_models", "Relevance models", _PAPER_NOTE, _TERM_COLUMNS | _WAYS, table)
