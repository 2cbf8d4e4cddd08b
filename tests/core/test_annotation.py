"""The relevance models against literal transcriptions of their formulas, in exact fractions."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from calcmap.core.annotation import TERM_MODELS
from calcmap.core.annotation.malignancy import MalignancyModel, logistic_fit
from calcmap.core.annotation.relevance import (
    Clustering,
    Kind,
    RelevanceModel,
    RelevanceParameters,
    categories_from_concepts,
    cluster_images,
)
from calcmap.core.annotation.visterms import Textures, Visterms
from calcmap.core.features.description import Description

RNG = np.random.default_rng(3)
WORDS = np.eye(3, dtype=int)[np.arange(12) % 3] | (RNG.random((12, 3)) < 0.2)
VISTERMS = RNG.multinomial(9, [0.2] * 5, 12)
# Each image as its bag of tokens: words are 0 to 2, and visterms 3 to 7.
IMAGES = [[token for token, count in enumerate(row) for _ in range(count)] for row in np.hstack([WORDS, VISTERMS])]
COLLECTION = [token for image in IMAGES for token in image]


def mixed(token, bag, weight, background):
    return (1 - Fraction(weight)) * Fraction(bag.count(token), len(bag)) + Fraction(weight) * background


def in_collection(token):
    return Fraction(COLLECTION.count(token), len(COLLECTION))


def literal(settings, clusters, query):
    s, bags = settings, [[t for j in np.flatnonzero(members) for t in IMAGES[j]] for members in clusters.members]

    def of_cluster(token, c):
        return mixed(token, bags[c], s.gamma if token < 3 else s.delta, in_collection(token))

    def of_image(token, j):
        background = in_collection(token) if s.kind is Kind.CMRM else of_cluster(token, clusters.home[j])
        return mixed(token, IMAGES[j], s.alpha if token < 3 else s.beta, background)

    p, units = (of_cluster, range(len(bags))) if s.kind is Kind.CQL else (of_image, range(len(IMAGES)))
    joint = [
        sum(Fraction(1, len(units)) * p(w, u) * math.prod(p(v, u) for v in query) for u in units) for w in range(3)
    ]
    return [float(each / sum(joint)) for each in joint]


@pytest.mark.parametrize("kind", Kind)
@pytest.mark.parametrize("clustering", Clustering)
@pytest.mark.parametrize("query", [[3, 3, 5, 7], [4] * 300 + [6] * 200])
def test_against_the_formula(kind, clustering, query):
    settings = RelevanceParameters(kind, clustering, k=4, alpha=0.25, beta=0.75, gamma=0.5, delta=0.125)
    ours = RelevanceModel.fit(WORDS, VISTERMS, settings).predict(np.bincount(query, minlength=8)[None, 3:])[0]
    assert ours == pytest.approx(literal(settings, cluster_images(WORDS, VISTERMS, clustering, 4), query), rel=1e-4)


def test_nearest_neighbour_clusters_and_clusters_by_category():
    clusters = cluster_images(WORDS, VISTERMS, Clustering.NEIGHBOURS, 4)
    for k, image in enumerate(IMAGES):
        likeness = {
            m: math.prod(mixed(t, other, 0.5, in_collection(t)) for t in image)
            for m, other in enumerate(IMAGES)
            if m != k
        }
        assert set(np.flatnonzero(clusters.members[k])) == {k, *sorted(likeness, key=likeness.get)[-3:]}
    home = cluster_images(WORDS, VISTERMS, Clustering.CATEGORY, 0).home
    assert np.array_equal(home[:, None] == home, (WORDS[:, None] == WORDS).all(axis=2))


def test_categories_from_plain_and_weighted_concepts():
    concepts, categories = np.array([[0.5, 0.3, 0.2]]), np.array([[1, 1, 0], [1, 0, 1], [1, 0, 0]])
    assert np.exp(categories_from_concepts(concepts, categories, False)[0]) == pytest.approx([0.15**0.5, 0.1**0.5, 0.5])
    common, rare = 1 / math.log(4), 1 / math.log(2)
    expected = (common * math.log(0.5) + rare * math.log(0.3)) / (common + rare)
    assert categories_from_concepts(concepts, categories, True)[0, 0] == pytest.approx(expected)


@pytest.mark.parametrize(("textures", "per_image"), [(Textures.AT_GENERATION, 25), (Textures.AT_REPRESENTATION, 100)])
def test_visterms_for_each_way_of_combining(site, textures, per_image):
    regions = site.snapshot().index.examples.with_textures()[1]
    assert set(Visterms.fit(regions, textures).counts(regions).sum(axis=1)) == {per_image}


@pytest.mark.parametrize("name", TERM_MODELS)
def test_every_term_model_learns_a_sites_own_terms(site, name):
    examples = site.snapshot().index.examples
    own = [
        ("chunky",) if {"coarse", "rim", "rod-like", "round", "suture"} & set(terms) else ("dusty", "fine")
        for terms in examples.descriptions
    ]
    examples = replace(examples, descriptions=np.fromiter(own, object))
    model, unseen = TERM_MODELS[name].fit(examples[np.arange(96)]), examples[np.arange(96, 144)]
    scores = np.array(
        [model.predict(Description(unseen.features[[row]], t)) for row, t in enumerate(unseen.with_textures()[1])]
    )
    assert model.vocabulary[:3] == ("chunky", "dusty", "fine") and 0 <= scores.min() <= scores.max() <= 1
    assert roc_auc_score(unseen.terms[:, 0], scores[:, 0]) > 0.75


def test_the_logistic_fit_is_scikit_learns():
    inputs, weights = RNG.standard_normal((200, 4)), RNG.uniform(0.3, 1, 200)
    outcomes = (inputs[:, 0] + RNG.standard_normal(200) > 0.4).astype(float)
    oracle = LogisticRegression(C=0.5, tol=1e-9).fit(inputs, outcomes, weights)
    ours, _ = logistic_fit(np.column_stack([inputs, np.ones(200)]), outcomes, weights, 2)
    assert ours == pytest.approx([*oracle.coef_[0], *oracle.intercept_], abs=1e-3)


def test_outcomes_that_are_pure_chance_give_about_the_base_rate(site):
    examples = site.snapshot().index.examples
    chance = (np.random.default_rng(1).random(72) < 0.4)[examples.patients].astype(float)
    model = MalignancyModel.fit(replace(examples, malignant=chance))
    estimates = [model.estimate(examples.features[[row]]) for row in range(len(examples))]
    assert np.mean([e.low <= chance.mean() <= e.high for e in estimates]) > 0.9
