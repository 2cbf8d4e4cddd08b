import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist
from scipy.stats import spearmanr

from calcmap.core.layout.mds import classical_mds, distances_between, smacof, stress
from calcmap.core.layout.mosaic import fill_pane
from calcmap.core.layout.neighbourhood import lay_out
from calcmap.core.layout.regions import term_regions


def neighbours(seed, count, dimensions=12):
    offsets = np.random.default_rng(seed).standard_normal((count, dimensions)) * 0.7 ** np.arange(dimensions)
    return offsets[np.linalg.norm(offsets, axis=1).argsort()]


@given(st.integers(0, 999), st.integers(5, 200), st.integers(1, 40))
def test_no_thumbnail_hides_another_and_more_alike_is_nearer(seed, count, dimensions):
    offsets = neighbours(seed, count, dimensions)
    places = lay_out(offsets, range(count)).places
    assert pdist(np.vstack([[0, 0], places]), "chebyshev").min() >= 1
    assert spearmanr(np.linalg.norm(places, axis=1), np.linalg.norm(offsets, axis=1)).statistic > 0.999


@pytest.mark.parametrize("count", [0, 1, 2, 30])
def test_copies_of_the_query_still_get_places_of_their_own(count):
    places = lay_out(np.zeros((count, 4)), range(count)).places
    assert len(places) == count and pdist(np.vstack([[0, 0], places]), "chebyshev").min(initial=1) >= 1


def test_neighbours_that_are_alike_lie_together():
    correlations = [
        spearmanr(pdist(o), pdist(lay_out(o, range(30)).places)).statistic
        for o in (neighbours(s, 30) for s in range(10))
    ]
    assert np.mean(correlations) > 0.7


@given(st.integers(0, 999))
def test_a_small_change_neither_spins_nor_flips_the_map(seed):
    rng, offsets = np.random.default_rng(seed), neighbours(seed, 30)
    before = lay_out(offsets, range(30)).places
    turned = (offsets + rng.normal(0, 0.02, offsets.shape)) @ np.linalg.qr(rng.standard_normal((12, 12)))[0]
    order = np.linalg.norm(turned, axis=1).argsort()
    after = lay_out(turned[order], order.tolist(), dict(enumerate(map(tuple, before)))).places[order.argsort()]
    left, _, right = np.linalg.svd(before.T @ after)
    assert (left @ right == pytest.approx(np.eye(2), abs=0.25)) and np.median(
        np.linalg.norm(after - before, axis=1)
    ) < 1


def test_mds_recovers_a_plane_and_matches_scikit_learn_beyond_one():
    from sklearn.manifold import smacof as oracle

    flat = neighbours(0, 40, 2) @ np.linalg.qr(np.random.default_rng(0).standard_normal((5, 5)))[0][:2]
    assert pdist(classical_mds(flat)) == pytest.approx(pdist(flat))
    points = neighbours(1, 60)
    distances, start = distances_between(points), classical_mds(points)
    ours, theirs = smacof(distances, 1 - np.eye(60), start), oracle(distances, init=start, n_init=1)[0]
    assert stress(distances, distances_between(ours)) <= 1.02 * stress(distances, distances_between(theirs))


@given(st.integers(0, 999), st.integers(0, 70), st.integers(220, 1900), st.integers(200, 1100))
def test_tiles_and_captions_fit_any_pane_without_touching(seed, count, width, height):
    mosaic = fill_pane(neighbours(seed, count), width, height, 17)
    centres, sides = np.vstack([[0, 0], mosaic.centres]), np.array([mosaic.query_side, *[mosaic.side] * count])
    halves = (sides[:, None] + (0, mosaic.caption)) / 2
    assert (np.abs(centres) + halves <= (width / 2, height / 2)).all() and mosaic.query_side >= 1.5 * mosaic.side
    apart = (np.abs(centres[:, None] - centres) >= halves[:, None] + halves).any(axis=2)
    assert (apart | np.eye(count + 1, dtype=bool)).all()
    radii = np.linalg.norm(mosaic.centres, axis=1).round(6)
    assert count < 5 or spearmanr(radii, range(count)).statistic >= 0.9
    if mosaic.ring:
        assert np.flatnonzero(radii < mosaic.ring.radius).tolist() == list(range(mosaic.ring.cases))


@pytest.mark.parametrize(("width", "height"), [(990, 630), (500, 900), (1900, 500), (700, 700)])
def test_tiles_fill_a_pane_of_any_shape_and_alike_cases_stay_together(width, height):
    kept = []
    for offsets in (neighbours(seed, 30) for seed in range(5)):
        mosaic = fill_pane(offsets, width, height, 17)
        assert (np.ptp(mosaic.centres, axis=0) + mosaic.side > 0.85 * np.array([width, height])).all()
        assert 30 * mosaic.side**2 + mosaic.query_side**2 > 0.48 * width * height
        kept.append(spearmanr(pdist(offsets), pdist(mosaic.centres)).statistic)
    assert np.mean(kept) > 0.55


def test_after_a_small_change_most_tiles_keep_their_spots():
    rng, moves = np.random.default_rng(0), []
    for offsets in (neighbours(seed, 30) for seed in range(5)):
        before, changed = fill_pane(offsets, 990, 630, 17).centres, offsets + rng.normal(0, 0.03, offsets.shape)
        order = np.linalg.norm(changed, axis=1).argsort()
        after = fill_pane(-changed[order], 990, 630, 17, before[order]).centres
        moves += np.linalg.norm(after - before[order], axis=1).tolist()
    assert np.mean(np.array(moves) < 1) > 0.7


def test_a_region_is_three_or_more_touching_tiles_with_one_term():
    terms = [{"a"}, {"a", "b"}, {"a", "b"}, {"b"}, {"b"}, {"b"}, set(), {"a"}, {"a"}, {"a"}]
    regions = term_regions(np.column_stack([np.arange(10), np.zeros(10)]), terms, 1.2)
    assert [(r.term, r.cases[0], sorted(r.cases)) for r in regions] == [("b", 3, [1, 2, 3, 4, 5]), ("a", 8, [7, 8, 9])]
