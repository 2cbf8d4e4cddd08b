import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.manifold import smacof

from calcmap.core.api import Query, search
from calcmap.core.layout.landmarks import clearances, lay_out_all
from calcmap.core.layout.mds import distances_between, stress
from calcmap.core.search.atlas import Atlas


def test_the_stress_is_within_5_per_cent_of_scikit_learns_and_is_reported_truly():
    points = np.random.default_rng(0).standard_normal((900, 12)) * 0.75 ** np.arange(12)
    true, plane = distances_between(points), lay_out_all(points)
    ours = stress(true, distances_between(plane.places))
    assert ours <= 1.05 * stress(true, distances_between(smacof(true, n_init=1, random_state=0)[0]))
    assert plane.stress == pytest.approx(ours, rel=0.05)


@pytest.mark.parametrize("count", [1, 2, 3])
def test_the_smallest_libraries(count):
    for points in (np.zeros((count, 5)), np.eye(5)[:count]):
        assert np.isfinite(lay_out_all(points).places).all()


@pytest.mark.parametrize("side", [0.02, 0.2, 1])
def test_thumbnails_that_have_room_never_overlap(side):
    places = np.random.default_rng(0).standard_normal((3000, 2))
    shown = places[clearances(places) >= side]
    assert len(shown) > 5 and pdist(shown, "chebyshev").min() >= side


def test_regions_search_lasso_and_the_querys_place(site):
    snapshot = site.snapshot()
    atlas = Atlas.of(snapshot)
    places, labels = atlas.plane.places, [snapshot.index.labels_at(row) for row in range(144)]
    assert atlas.matching("Fine Linear").tolist() == [row for row in range(144) if "fine-linear" in labels[row].terms]
    assert atlas.matching("007-").tolist() == [14, 15]
    assert (
        atlas.inside(np.array([(0, -99), (99, -99), (99, 99), (0, 99)])).tolist()
        == np.flatnonzero(places[:, 0] > 0).tolist()
    )
    for centre, name in atlas.regions:
        nearby = [labels[row] for row in np.linalg.norm(places - centre, axis=1).argsort()[:12]]
        assert sum(name.split(", ")[0].replace(" ", "-") in each.terms for each in nearby) >= 3
    gaps = [
        np.linalg.norm(places[row] - atlas.place_of(search(Query.of_row(snapshot, row), site)))
        for row in range(0, 144, 6)
    ]
    assert np.median(gaps) < 0.4 * np.median(pdist(places))
