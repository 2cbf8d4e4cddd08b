import numpy as np
import pytest

from benchmarks import evidence as benchmark
from calcmap.core.api import Box, Query, mark_region, open_image, search
from calcmap.core.detection.evidence import holds_a_cluster
from calcmap.core.detection.regions import toggle_calcification
from calcmap.core.lexicon import Acquisition
from support.data import DATA, marked_rows, needs_data
from support.images import image_of, speckled, tissue

BOX = Box(100, 100, 330, 330)


def test_specks_in_tissue_are_a_cluster_and_the_tissue_alone_is_none():
    specks, plain = image_of(speckled()), image_of(tissue()[0])
    assert holds_a_cluster(specks, mark_region(specks, specks.bounds))
    assert not holds_a_cluster(plain, mark_region(plain, plain.bounds))


@pytest.mark.parametrize("seed", range(3))
def test_noise_is_no_cluster_at_any_sensitivity(seed):
    noise = image_of(np.random.default_rng(seed).gamma(2, 300, (450, 450)))
    cluster = mark_region(noise, BOX, sensitivity=1)
    assert cluster.calcifications and not holds_a_cluster(noise, cluster)


def test_a_calcification_that_the_user_marks_is_taken_at_her_word():
    plain = image_of(tissue()[0])
    assert holds_a_cluster(plain, toggle_calcification(plain, mark_region(plain, BOX), (200, 200)))


@needs_data
def test_air_gets_neither_marks_terms_nor_a_figure(cbis):
    film = open_image(DATA / "ddsm-films" / "C_0236_1.RIGHT_CC.jpg", 0.1)
    cluster = mark_region(film, Box(200, 800, 400, 1000))
    found = search(Query.of([(film, cluster)], acquisition=Acquisition.FILM), cbis)
    assert (cluster.calcifications, found.terms, found.malignancy) == ((), (), None)
    assert found.no_malignancy_because.startswith("No cluster here")


@needs_data
def test_at_most_one_in_twenty_boxes_without_a_lesion_gets_a_figure(cbis):
    boxes = [box for kind in benchmark.boxes_without_a_lesion(each=4, seed=0).values() for box in kind]
    assert np.mean([benchmark.gets_a_figure(cbis, image, mark_region(image, box)) for image, box in boxes]) <= 0.05


@needs_data
def test_nine_in_ten_real_lesions_keep_their_figure(cbis):
    rows = marked_rows("cbis-crops")
    assert np.mean([benchmark.gets_a_figure(cbis, *marked, row.text("patient_id")) for row, *marked in rows]) >= 0.9
