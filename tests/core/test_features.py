import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import ConvexHull

from calcmap.core.api import Box, Spacing, mark_region
from calcmap.core.encoder.registry import encoder_named
from calcmap.core.features.calcifications import irregularity
from calcmap.core.features.catalogue import FEATURES, PAPER_COLUMNS
from calcmap.core.features.comparison import WORDED_COLUMNS, Dimensions, compare
from calcmap.core.features.description import describe
from calcmap.core.features.geometry import arrange, enclosing_ellipse, geometric_features
from calcmap.core.features.matrix import Features
from calcmap.core.features.scaler import Scaler
from calcmap.core.features.texture import TEXTURE_COLUMNS as TEXTURES
from calcmap.core.features.texture import region_textures
from calcmap.core.imaging.patch import cut_patch
from calcmap.core.marks.model import Calcification, Cluster, Region, as_points
from support.images import image_of, speckled, tissue

ANGLES = np.linspace(0, 2 * np.pi, 90, endpoint=False)
CIRCLE = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])
BLANK = image_of(tissue()[0])


def geometry(centres, radius=0.1):
    centres = np.array(centres, float)
    return geometric_features(arrange(centres, [centre + radius * CIRCLE for centre in centres]))


def measured(rows):
    return Features(np.array(rows), np.zeros((len(rows), 0)), encoder_named())


def described(image, box):
    cluster = mark_region(image, box, sensitivity=0.3)
    values = describe(cut_patch(image, cluster.box), cluster, encoder_named()).features.measurements[0]
    return dict(zip((feature.name for feature in FEATURES), values, strict=True))


def test_a_lone_disc_has_the_features_of_a_circle():
    expected = {
        "area": 25 * np.pi,
        "compactness": 1,
        "solidity": 1,
        "invariant_moment": 1 / (2 * np.pi),
        "fourier_descriptor": 1,
    }
    found = geometry([(3, 4)], radius=5)
    assert {name: found[name] for name in expected} == pytest.approx(expected, rel=0.01)
    assert found["eccentricity"] < 0.02 and found["moment_signature"] < 0.001


def test_a_triangle_of_calcifications():
    found = geometry([(0, 0), (3, 0), (0, 4)], radius=0.01)
    assert (found["neighbour_distance_mean"], found["neighbour_distance_sd"]) == pytest.approx((4, np.std([3, 4, 5])))
    assert found["cluster_area"] == pytest.approx(6, rel=0.03)


def test_a_filled_lattice_is_solid_and_a_ring_of_the_same_hull_differs_from_a_corner():
    lattice = geometry([(x, y) for x in range(8) for y in range(8)])
    corner = geometry([(x, y) for x in range(8) for y in range(8) if min(x, y) < 2])
    assert lattice["area"] == pytest.approx(49, rel=0.08) and lattice["density"] == pytest.approx(64 / lattice["area"])
    assert lattice["solidity"] > 0.9 > 0.65 > corner["solidity"]


@given(st.integers(0, 999))
def test_the_enclosing_ellipse_is_tight_round_a_sheared_circle(seed):
    rng = np.random.default_rng(seed)
    shear = np.eye(2) + rng.uniform(-0.4, 0.4, (2, 2))
    points = np.vstack([CIRCLE[::9], rng.uniform(-0.6, 0.6, (20, 2))]) @ shear
    _, axes = enclosing_ellipse(points[ConvexHull(points).vertices])
    assert np.linalg.norm(axes, axis=0)[::-1] == pytest.approx(np.linalg.svd(shear)[1], rel=0.02)


def test_irregularity_of_a_circle_and_a_square():
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)], float)
    lengths = [1] * 8 + [np.sqrt(2)] * 4
    assert irregularity(CIRCLE) < 0.002 and irregularity(square) == pytest.approx(
        np.std(lengths) / np.mean(lengths), rel=1e-4
    )


LAYOUTS = st.one_of(
    st.lists(st.tuples(st.integers(100, 400), st.integers(100, 400)), max_size=12),
    st.integers(1, 30).map(lambda count: [(100 + 9 * n, 200) for n in range(count)]),
    st.integers(1, 6).map(lambda count: [(200, 200)] * count),
    st.just(np.random.default_rng(0).uniform(100, 400, (500, 2)).tolist()),
)


@given(LAYOUTS, st.sampled_from([0.01, 2, 70]))
def test_every_cluster_has_finite_features(centres, radius):
    specks = tuple(
        Calcification(x, y, as_points(CIRCLE[::10] * radius + (x, y)), 3)
        for x, y in centres[: 3 if radius > 9 else None]
    )
    cluster = Cluster(Region.of(Box(100, 100, 400, 400)), specks)
    description = describe(cut_patch(BLANK, cluster.box), cluster, encoder_named())
    assert np.isfinite(description.features.measurements).all() and np.isfinite(description.features.encodings).all()
    assert np.isfinite(description.textures).all()
    assert np.isfinite(Scaler.fit(description.features, PAPER_COLUMNS).unit(description.features)).all()


def test_features_are_in_millimetres_whatever_the_pixels():
    square = described(image_of(speckled(diameter_mm=0.5, contrast=250)), Box(200, 200, 370, 380))
    oblong = described(
        image_of(speckled(diameter_mm=0.5, contrast=250, spacing=(0.05, 0.1)), (0.05, 0.1)), Box(280, 140, 518, 266)
    )
    for name in ("count", "cluster_area", "neighbour_distance_mean", "eccentricity", "calcification_area"):
        assert oblong[name] == pytest.approx(square[name], rel=0.08), name


def test_one_outlier_does_not_flatten_the_scale():
    features = np.random.default_rng(0).uniform(1, 2, (30, len(FEATURES)))
    spoiled = np.vstack([features, np.full(len(FEATURES), 1e6)])
    scaled = Scaler.fit(measured(spoiled), PAPER_COLUMNS).unit(measured(spoiled))
    assert scaled.min() >= 0 and scaled.max() <= 1 and np.ptp(scaled[:-1], axis=0).min() > 0.5


def test_a_comparison_says_which_way_the_case_differs():
    library = np.random.default_rng(0).uniform(1, 2, (50, len(FEATURES)))
    query, case = np.full((2, len(FEATURES)), 1.5)
    case[[feature.name for feature in FEATURES].index("usual_contrast")] = 0.5
    scaler = Scaler.fit(measured(library), WORDED_COLUMNS)
    (words,) = compare(measured([query]), measured([case]), scaler)
    assert words.different == ("fainter",)


def test_the_paired_numbers_are_in_millimetres_on_pixels_that_are_not_square():
    def rod(x, y, half):
        return Calcification(x, y, ((x - half, y), (x + half, y), (x, y + 0.5)))

    region, spacing = Region.of(Box(0, 0, 200, 200)), Spacing(0.1, 0.2)
    found = Dimensions.of(Cluster(region, (rod(10, 10, 2), rod(10, 20, 3), rod(90, 10, 10))), spacing)
    assert (found.count, found.size_mm, found.spacing_mm) == pytest.approx((3, 0.6, 2))
    assert found.extent_mm == pytest.approx(np.hypot(9.3, 2), abs=1e-4)
    assert Dimensions.of(Cluster(region, (rod(10, 10, 2),)), spacing).spacing_mm is None
    assert Dimensions.of(Cluster(region), spacing) == Dimensions(0, None, None, None)


def test_textures_answer_to_what_they_are_named_for():
    y, x = np.indices((256, 256))
    noise = np.random.default_rng(0).standard_normal((256, 256)).astype(np.float32)
    fine, coarse = (
        np.sign(np.sin(x * np.pi / side + 0.1) * np.sin(y * np.pi / side + 0.1)).astype(np.float32) for side in (3, 24)
    )

    def mean(image, name):
        return region_textures(image)[:, TEXTURES[name]].astype(float).mean(axis=0)

    stripes = np.sin(x * np.pi / 2 + 0.3).astype(np.float32)
    assert mean(stripes, "gabor").argmax() == 0 and mean(stripes.T.copy(), "gabor").argmax() == 2
    assert mean(stripes, "directionality").mean() > 0.95 > 0.3 > mean(noise, "directionality").mean()
    assert mean(coarse, "coarseness").mean() > mean(fine, "coarseness").mean() + 1
    half_faint = (
        region_textures(np.where(x < 128, noise, noise / 5))[:, TEXTURES["contrast"]].astype(float).mean(axis=1)
    )
    assert half_faint[0] - half_faint[4] == pytest.approx(np.log(5), abs=0.15)
