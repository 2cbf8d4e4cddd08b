from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from calcmap.core.simulation import LIBRARY_SIZE, sample_mammogram, simulate_lesion
from calcmap.core.simulation.case_mix import LesionKind, slot_of
from calcmap.core.simulation.deposits import deposit
from calcmap.core.simulation.outcomes import assessment, malignancy_rate
from calcmap.core.simulation.projection import Field, detector_axes
from calcmap.core.simulation.raster import splat_spheres
from calcmap.core.simulation.tissue import tissue_patch

PUBLISHED_RATES = {
    "coarse-heterogeneous": 0.13,
    "amorphous": 0.20,
    "fine-pleomorphic": 0.29,
    "fine-linear": 0.70,
}
TYPICALLY_BENIGN = {
    "punctate",
    "round",
    "coarse",
    "rim",
    "vascular",
    "skin",
    "suture",
    "rod-like",
    "layering",
}
DISTRIBUTIONS = {"grouped", "regional", "linear", "segmental", "diffuse"}


@pytest.fixture(scope="module")
def library():
    return [simulate_lesion(number) for number in range(LIBRARY_SIZE)]


@pytest.fixture(scope="module")
def sample():
    return sample_mammogram()


def views_of(library, term):
    lesions = [lesion for lesion in library if (term,) in (lesion.morphology, lesion.distribution)]
    return [view for lesion in lesions for view in lesion.views]


def positions_mm(view):
    return view.truth[:, :2] * view.spacing_mm


def contrasts(view):
    """How far each true centre stands above the tissue round it, in grey levels."""
    x, y = np.rint(view.truth[:, :2]).astype(int).T
    surround = cv2.blur(view.pixels.astype(np.float32), (25, 25))
    return view.pixels[y, x] - surround[y, x]


def test_a_lesion_depends_only_on_its_arguments_even_across_threads(library):
    numbers = range(11, -1, -1)
    with ThreadPoolExecutor(2) as pool:
        for number, again in zip(numbers, pool.map(simulate_lesion, numbers), strict=True):
            assert (again.pathology, again.age) == (library[number].pathology, library[number].age)
            for view, first in zip(again.views, library[number].views, strict=True):
                assert np.array_equal(view.pixels, first.pixels)


def test_other_seeds_and_later_numbers_give_new_lesions_of_the_same_description(library):
    for other in (simulate_lesion(5, seed=1), simulate_lesion(5 + LIBRARY_SIZE)):
        assert other.morphology == library[5].morphology
        assert not np.array_equal(other.views[0].truth, library[5].views[0].truth)


def test_the_library_covers_the_lexicon(library):
    counts = Counter(term for lesion in library for term in lesion.morphology + lesion.distribution)
    assert LIBRARY_SIZE >= 300
    assert {slot_of(number) for number in range(LIBRARY_SIZE)} == set(range(LIBRARY_SIZE))
    assert set(counts) == set(PUBLISHED_RATES) | TYPICALLY_BENIGN | DISTRIBUTIONS
    assert min(counts.values()) >= 12
    assert {lesion.density for lesion in library} == set("abcd")
    assert {lesion.assessment for lesion in library} == {"2", "3", "4A", "4B", "4C", "5"}


def test_views_are_12_bit_with_the_lesion_in_the_box_and_a_margin_round_it(library):
    views = [view for lesion in library for view in lesion.views]
    assert sum(view.pixels.size for view in views) < 70e6
    for view in views:
        x0, y0, x1, y1 = view.box
        rows, columns = view.pixels.shape
        margins = np.array([x0, y0, columns - 1 - x1, rows - 1 - y1]) * view.spacing_mm
        assert view.pixels.dtype == np.uint16
        assert 0 < view.pixels.min() < view.pixels.max() < 4096
        assert margins == pytest.approx(3, abs=0.1)
        assert ((view.truth[:, :2] > (x0, y0)) & (view.truth[:, :2] < (x1, y1))).all()


@pytest.mark.parametrize(
    ("term", "smallest_mm", "largest_mm"),
    [
        ("amorphous", 0.15, 0.5),
        ("punctate", 0.2, 0.5),
        ("fine-pleomorphic", 0.3, 0.55),
        ("round", 0.5, 1),
        ("coarse-heterogeneous", 0.6, 1.2),
        ("skin", 1, 2),
        ("coarse", 2, 10),
        ("rod-like", 3, 8),
        ("rim", 2, 12),
    ],
)
def test_typical_sizes_are_true_to_the_term(library, term, smallest_mm, largest_mm):
    sizes = np.concatenate([view.truth[:, 2] for view in views_of(library, term)])
    assert smallest_mm < np.median(sizes) < largest_mm


def test_calcium_is_bright_where_the_truth_says_and_amorphous_is_faintest(library):
    terms = ("amorphous", "fine-pleomorphic", "coarse-heterogeneous")
    typical = [np.median(np.concatenate([contrasts(view) for view in views_of(library, t)])) for t in terms]
    assert 80 < typical[0] < typical[1] < typical[2]


def deposits(morphology, distribution, **variety):
    kind, to_nipple = LesionKind((morphology,), distribution), np.array([1.0, 0, 0])
    return [deposit(np.random.default_rng(seed), kind, to_nipple, **variety) for seed in range(12)]


def test_amorphous_lies_in_a_haze_that_is_wider_than_its_puffs():
    for lesion in deposits("amorphous", "grouped"):
        field = Field.around(lesion.calcium, detector_axes("CC", "L"), 0.07)
        assert (field.shadow_mm(lesion) > 0.01).sum() > 2 * (field.thickness_mm(lesion.calcium) > 0.01).sum()


def test_a_vessels_wall_is_calcified_only_in_part():
    assert all(0.1 < np.mean(lesion.calcium.density == 0) < 0.6 for lesion in deposits("vascular", None))


def test_a_deposit_can_be_sparse_wide_or_single():
    def counts_and_extents(lesions):
        centres = [lesion.calcium.calcifications()[0] for lesion in lesions]
        return np.mean([(len(each), np.ptp(each, axis=0).max()) for each in centres], axis=0)

    usual = counts_and_extents(deposits("punctate", "regional"))
    varied = counts_and_extents(deposits("punctate", "regional", abundance=0.5, spread=2))
    assert varied / usual == pytest.approx([0.5, 2], rel=0.15)
    assert {lesion.calcium.owner[-1] + 1 for lesion in deposits("round", None)} == {1, 2, 3}


def test_distributions_have_their_extents(library):
    for view in views_of(library, "grouped"):
        assert len(view.truth) >= 5
        assert np.ptp(positions_mm(view), axis=0).max() <= 20
    for term in ("regional", "segmental", "diffuse"):
        assert all(np.ptp(positions_mm(view), axis=0).max() > 20 for view in views_of(library, term))
    spreads = np.array([np.linalg.eigvalsh(np.cov(positions_mm(v).T)) for v in views_of(library, "linear")])
    assert np.median(np.sqrt(spreads[:, 1] / spreads[:, 0])) > 4


def test_both_views_show_one_arrangement_at_one_distance_from_the_chest_wall(library):
    for lesion in library:
        above, beside = (positions_mm(view)[:, 0] for view in lesion.views)
        assert above == pytest.approx(beside)


def test_layering_is_a_smudge_from_above_and_a_level_from_the_side(library):
    def level_edges_over_upright(view):
        smooth = cv2.GaussianBlur(view.pixels.astype(np.float32), (0, 0), 1.2)
        down, across = (np.percentile(np.abs(slope), 99.7) for slope in np.gradient(smooth))
        return down / across

    views = views_of(library, "layering")
    above, beside = views[::2], views[1::2]
    assert {view.view for view in above} == {"CC"}
    assert {view.view for view in beside} == {"ML"}
    assert np.median([level_edges_over_upright(view) for view in above]) < 1.3
    assert np.median([level_edges_over_upright(view) for view in beside]) > 1.6
    for smudges, levels in zip(above, beside, strict=True):
        assert np.median(contrasts(smudges)) < np.median(contrasts(levels))


@pytest.mark.parametrize("radius", [0.4, 1.0, 1.3, 9.0])
def test_projection_keeps_a_spheres_volume_and_centre(radius):
    image = splat_spheres((40, 30), np.array([[14.3, 20.6]]), np.array([radius]), np.ones(1))
    moments = cv2.moments(image)
    assert moments["m00"] == pytest.approx(4 / 3 * np.pi * radius**3, rel=1e-4)
    assert np.array([moments["m10"], moments["m01"]]) / moments["m00"] == pytest.approx([14.3, 20.6], abs=0.2)


def test_tissue_has_a_mammograms_power_law_and_brightens_with_density():
    rng, side, spacing_mm = np.random.default_rng(0), 300, 0.085
    patches = np.array(
        [[tissue_patch(rng, 0, (side, side), spacing_mm, density, 0) for _ in range(8)] for density in "abcd"]
    )
    assert (np.diff(patches.mean(axis=(1, 2, 3))) > 0).all()

    window = np.outer(np.hanning(side), np.hanning(side))
    centred = patches - patches.mean(axis=(2, 3), keepdims=True)
    power = (np.abs(np.fft.fft2(centred * window)) ** 2).mean(axis=(0, 1))
    frequency = np.hypot(*np.meshgrid(*[np.fft.fftfreq(side, spacing_mm)] * 2))
    band = (frequency > 0.15) & (frequency < 1)
    assert -3.3 < np.polyfit(np.log(frequency[band]), np.log(power[band]), 1)[0] < -2.3


@pytest.mark.parametrize(("term", "rate"), PUBLISHED_RATES.items())
def test_outcomes_follow_the_published_rates(library, term, rate):
    malignant = [lesion.pathology == "malignant" for lesion in library if lesion.morphology[0] == term]
    assert np.mean(malignant) == pytest.approx(rate, abs=0.07)


def test_benign_descriptions_are_never_called_back(library):
    for lesion in library:
        assert (lesion.assessment == "2") == (lesion.pathology == "benign without callback")
        if lesion.morphology[0] in TYPICALLY_BENIGN - {"punctate"} or lesion.distribution == ("diffuse",):
            assert lesion.assessment == "2"


def test_a_ductal_distribution_raises_suspicion():
    grouped, linear = (LesionKind(("fine-pleomorphic",), term) for term in ("grouped", "linear"))
    assert malignancy_rate(grouped) < malignancy_rate(linear)
    assert (assessment(grouped), assessment(linear)) == ("4B", "4C")


def test_the_sample_is_a_left_mlo_with_muscle_and_black_air(sample):
    rows, columns = sample.pixels.shape
    muscle, fat_behind_gland = sample.pixels[:300, :200], sample.pixels[-700:-400, :200]
    assert sample.view == "MLO"
    assert rows * sample.spacing_mm > 200
    assert not sample.pixels[:, -50:].any()
    assert not sample.pixels[:300, columns * 2 // 3 :].any()
    assert muscle.mean() > fat_behind_gland.mean() + 300 > 1000


def test_the_sample_has_one_clear_group_in_its_box(sample):
    x0, y0, x1, y1 = sample.box
    assert max(x1 - x0, y1 - y0) * sample.spacing_mm < 20
    assert ((sample.truth[:, :2] > (x0, y0)) & (sample.truth[:, :2] < (x1, y1))).all()
    assert (contrasts(sample) > 200).sum() >= 20


def test_the_sample_is_repeatable(sample):
    assert np.array_equal(sample_mammogram().pixels, sample.pixels)
