from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cdist

from benchmarks import detection as benchmark
from calcmap.core.api import Box, CalcMapError, mark_region, open_image, survey
from calcmap.core.detection.proposals import OFFERED_FROM, propose
from calcmap.core.detection.regions import detect, toggle_calcification
from calcmap.core.imaging.geometry import Spacing
from calcmap.core.imaging.patch import cut_patch
from calcmap.core.marks.model import Calcification, Region, Shape
from support.data import DATA, needs_data
from support.images import FILM_CLUSTER, SPECKS_MM, image_of, labelled_film, speckled, tissue

BOX = Box(200, 200, 370, 380)


def centres_mm(cluster, spacing=(0.07, 0.07)):
    return np.array([(c.x, c.y) for c in cluster.calcifications]).reshape(-1, 2) * spacing


@pytest.mark.parametrize("spacing", [(0.04, 0.04), (0.07, 0.07), (0.05, 0.11), (0.2, 0.2)])
def test_specks_are_found_where_they_are_at_any_pixel_size(spacing):
    image = image_of(speckled(spacing=spacing, diameter_mm=0.4), spacing)
    cluster = mark_region(image, Box.between(14 / spacing[0], 14 / spacing[1], 26 / spacing[0], 27 / spacing[1]))
    assert cdist(SPECKS_MM, centres_mm(cluster, spacing)).min(axis=1).max() < 0.06
    assert len(cluster.calcifications) <= len(SPECKS_MM) + 1


def test_faint_specks_of_0_15_mm():
    cluster = mark_region(image_of(speckled(diameter_mm=0.15, contrast=45)), BOX)
    assert (cdist(SPECKS_MM, centres_mm(cluster)).min(axis=1) < 0.1).sum() >= 7


@pytest.mark.parametrize("diameter", [0.4, 0.7])
def test_an_outline_is_drawn_at_half_the_height(diameter):
    image = image_of(speckled(specks=[(20, 20)], diameter_mm=diameter, contrast=250))
    assert mark_region(image, Box(260, 260, 310, 310)).size_mm(image.spacing) == pytest.approx((diameter,) * 2, abs=0.1)


@pytest.mark.parametrize(("diameter", "wall", "contrast"), [(10, 0.3, 120), (10, 0.25, 30), (3, 0.3, 150), (6, 3, 500)])
def test_a_rim_or_a_lump_is_one_calcification_of_its_true_size(diameter, wall, contrast):
    pixels, x, y = tissue()
    radius = np.hypot(x - 20, y - 20)
    pixels += (
        contrast
        * np.clip((diameter / 2 - radius) / 0.1 + 0.5, 0, 1)
        * np.clip((radius - diameter / 2 + wall) / 0.1 + 1, 0, 1)
    )
    image = image_of(pixels)
    cluster = mark_region(image, Box(200, 200, 370, 370))
    first = replace(cluster, calcifications=cluster.calcifications[:1])
    assert len(cluster.calcifications) <= 2 and first.size_mm(image.spacing) == pytest.approx((diameter,) * 2, abs=0.5)


@pytest.mark.parametrize("pixels", [np.zeros((300, 300)), np.full((3, 2), 9), tissue(seed=3)[0]])
def test_nothing_is_found_where_there_is_nothing(pixels):
    assert not mark_region(image_of(pixels), Box(0, 0, 150, 150)).calcifications


def test_a_box_outside_the_image_is_refused_and_one_across_its_edge_is_cut():
    image = image_of(speckled())
    with pytest.raises(CalcMapError, match="outside the image"):
        mark_region(image, Box(600, 10, 700, 90))
    assert mark_region(image, Box(-50, 200, 370, 9000)).region.box == Box(0, 200, 370, image.rows - 1)


def test_an_ellipse_and_a_lasso_keep_only_what_they_enclose():
    image = image_of(speckled(specks=[(15, 15), (20, 20), (24, 20)]))
    ellipse = mark_region(image, Region.of(Box(205, 205, 365, 365), Shape.ELLIPSE))
    lasso = mark_region(image, Region(Shape.LASSO, ((200, 190), (330, 290), (270, 310), (190, 220))))
    assert sorted(np.rint(centres_mm(ellipse)[:, 0])) == [20, 24] and sorted(np.rint(centres_mm(lasso)[:, 0])) == [
        15,
        20,
    ]


def test_clicks_snap_and_outlast_a_change_of_sensitivity():
    image = image_of(speckled(specks=[*SPECKS_MM, (30, 30)]))
    cluster = toggle_calcification(image, mark_region(image, BOX), (17 / 0.07, 18 / 0.07))
    cluster = toggle_calcification(image, cluster, (30.3 / 0.07, 29.8 / 0.07))
    counts = []
    for sensitivity in (0.0, 0.5, 1.0):
        again = detect(cut_patch(image, BOX), replace(cluster, sensitivity=sensitivity))
        removed, added = cdist([(17, 18), (30, 30)], centres_mm(again)).min(axis=1)
        assert removed > 0.2 and added < 0.05 and again.edited
        counts.append(len(again.calcifications))
    assert counts == sorted(counts) and counts[0] < counts[-1]


def test_a_long_lesion_is_one_proposal_and_a_distant_one_another():
    rng, spacing = np.random.default_rng(0), Spacing(0.1, 0.1)
    places = [*rng.uniform((100, 100), (500, 180), (90, 2)), *rng.normal((300, 500), 20, (12, 2))]
    specks = [Calcification(x, y, ((x - 1, y), (x, y + 1), (x + 1, y)), score=5) for x, y in places]
    long, round_one = sorted((p.box for p in propose(specks, spacing, Box(0, 0, 900, 900))), key=lambda box: box.y0)
    assert long.overlap(Box(90, 90, 510, 190)) > 0.8 and round_one.y0 > 400


def test_skin_film_edges_labels_and_markers_make_no_proposal():
    proposals = [p for p in survey(image_of(labelled_film(), (0.1, 0.1))).proposals if p.score >= OFFERED_FROM]
    assert len(proposals) == 1 and proposals[0].box.overlap(Box(*FILM_CLUSTER)) > 0.5


def test_nothing_is_found_on_air_edges_or_labels_but_a_cluster_by_the_skin_is():
    pixels = labelled_film()
    pixels[200:500, 1100:1400] += (speckled(spacing=(0.1, 0.1))[50:350, 50:350] // 40).astype(np.uint16)  # dust
    image = image_of(pixels, (0.1, 0.1))
    for box in (Box(1100, 200, 1400, 500), Box(930, 720, 1500, 850), Box(600, 0, 1000, 60)):
        assert not mark_region(image, box, sensitivity=1.0).calcifications
    found = centres_mm(mark_region(image, Box(*FILM_CLUSTER)), (0.1, 0.1))
    assert cdist(np.add(SPECKS_MM, (62, 60)), found).min(axis=1).max() < 0.1


@needs_data
def test_nothing_is_found_on_the_air_of_a_real_film():
    image = open_image(DATA / "ddsm-films" / "C_0236_1.RIGHT_CC.jpg", 0.1)
    assert not mark_region(image, Box(200, 800, 400, 1000)).calcifications


@needs_data
def test_the_targets_on_real_mammograms():
    found, total, _ = benchmark.single_calcifications()
    assert found / total >= 0.75
    assert benchmark.clusters(DATA / "inbreast" / "cases.csv")[0] >= 28
    assert benchmark.proposals_on_normals() <= 1
