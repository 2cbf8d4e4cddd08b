import numpy as np
import pytest
from scipy.linalg import fractional_matrix_power
from sklearn.svm import SVR

from calcmap.core.learning.examples import FOLDS
from calcmap.core.learning.storage import model_from_bytes, model_to_bytes
from calcmap.core.similarity import MEASURES
from calcmap.core.similarity.distances import dann_metric, normalised_cut
from calcmap.core.similarity.pairs import ScoredPairs, draw_pairs
from calcmap.core.similarity.symmetric import SvrParameters, SymmetricSvr, choose_settings, leave_one_out_errors

RNG = np.random.default_rng(0)
POINTS = RNG.uniform(0, 1, (40, 6))
ROWS = RNG.integers(0, 40, (150, 2))
PAIRS = ScoredPairs(ROWS, 10 - 6 * np.abs(POINTS[ROWS[:, 0], :2] - POINTS[ROWS[:, 1], :2]).sum(axis=1))
SETTINGS = SvrParameters(tuple(range(6)), gamma=0.5, cost=100, epsilon=0.2)


def test_the_factored_svr_is_the_papers_svr_on_both_orders():
    both = np.vstack([np.hstack(POINTS[ROWS.T]), np.hstack(POINTS[ROWS.T[::-1]])])
    literal = SVR(gamma=0.5, C=100, epsilon=0.2, tol=1e-5).fit(both, np.tile(PAIRS.scores, 2))
    u, v = np.random.default_rng(1).uniform(0, 1, (2, 50, 6))
    model = SymmetricSvr.fit(POINTS, PAIRS, SETTINGS)
    assert model.predict(u, v) == pytest.approx(literal.predict(np.hstack([u, v])), abs=0.02)
    assert model.predict(u, v) == pytest.approx(model.predict(v, u), abs=1e-9)


def test_its_points_give_the_distance_that_cures_hubs():
    model = SymmetricSvr.fit(POINTS, PAIRS, SETTINGS)
    u, v = POINTS[:20], POINTS[20:]
    formula = model.predict(u, u) + model.predict(v, v) - 2 * model.predict(u, v)
    drawn = np.square((model.kernel(u) - model.kernel(v)) @ model.embedding(most=40)).sum(axis=1)
    assert (drawn >= formula - 1e-6).all() and np.corrcoef(drawn, formula)[0, 1] > 0.9


def test_backward_selection_keeps_the_features_that_the_scores_depend_on(site):
    examples = site.snapshot().index.examples[np.arange(80)]
    rng = np.random.default_rng(2)
    points, rows = rng.uniform(0, 1, (80, 10)), rng.integers(0, 80, (300, 2))
    pairs = ScoredPairs(rows, 10 - 7 * np.abs(points[rows[:, 0], 3:5] - points[rows[:, 1], 3:5]).sum(axis=1))
    settings = choose_settings(points, pairs, examples)
    assert {3, 4} <= set(settings.columns) and len(settings.columns) < 10
    assert leave_one_out_errors(points, pairs[np.arange(120)], examples, settings).mean() < pairs.scores.var()


def test_dann_is_equation_9():
    classes = (POINTS[:, 0] > 0.4).astype(float)
    means = np.array([POINTS[classes == kind].mean(axis=0) for kind in classes])
    within, between = np.cov((POINTS - means).T, bias=True), np.cov(means.T, bias=True)
    root = fractional_matrix_power(within + np.trace(within) / 6 * np.eye(6), -0.5)
    assert dann_metric(POINTS, classes) == pytest.approx(root @ (root @ between @ root + np.eye(6)) @ root)


def test_the_normalised_cut_parts_two_groups():
    places = np.concatenate([RNG.normal(0, 0.2, 7), RNG.normal(2, 0.2, 12)])
    sides = normalised_cut(np.exp(-np.square(places[:, None] - places)))
    assert (sides == sides[0]).tolist() == [True] * 7 + [False] * 12


def test_drawn_pairs_are_distinct_and_never_of_one_patient(site):
    examples = site.snapshot().index.examples
    pairs = draw_pairs(examples, 300)
    assert len(np.unique(pairs, axis=0)) == 300 and (np.ptp(examples.patients[pairs], axis=1) > 0).all()


@pytest.mark.parametrize("name", MEASURES)
def test_every_measure_finds_a_copy_first_has_no_hub_and_survives_storage(site, name):
    examples, kind = site.snapshot().index.examples, MEASURES[name]
    fitted = kind.fit(examples)
    measure = model_from_bytes(kind, model_to_bytes(fitted))
    points = measure.transform(examples.features, examples.folds)
    assert np.array_equal(points, fitted.transform(examples.features, examples.folds)) and measure.training
    folds, order = examples.folds, []
    for row in range(len(points)):
        origins = measure.transform(examples.features[np.full(FOLDS, row)], np.arange(FOLDS))
        order.append(
            np.linalg.norm(measure.adapted(points - origins[folds], examples.malignant, folds), axis=1).argsort()
        )
    order = np.array(order)
    assert order[:, 0].tolist() == list(range(len(points)))
    assert np.bincount(order[:, 1:11].ravel()).max() / len(points) < 0.25


@pytest.mark.parametrize("name", MEASURES)
@pytest.mark.parametrize("count", [0, 1, 2, 5])
def test_every_measure_copes_with_a_tiny_library_and_says_that_it_learned_nothing(site, name, count):
    examples = site.snapshot().index.examples
    measure = MEASURES[name].fit(examples[np.arange(count)])
    points = measure.transform(examples.features[:4], examples.folds[:4])
    assert np.isfinite(measure.adapted(points - points[0], examples.malignant[:4], examples.folds[:4])).all()
    assert "Learned" not in measure.training
