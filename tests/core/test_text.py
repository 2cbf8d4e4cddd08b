from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from calcmap.core.api import Box, CalcMapError, mark_region, open_image, survey
from calcmap.core.imaging.erasure import erased
from calcmap.core.imaging.review import Review, remember_review
from calcmap.core.imaging.text import box_mask, find_text
from calcmap.core.library.crop import crop_of
from calcmap.core.teaching.images import load_image, store_image
from calcmap.core.teaching.lesson import Lesson
from support.data import DATA, needs_data
from support.images import SPECKS_MM, image_of, save_dicom, speckled, tissue
from support.text import written

BOX = Box(150, 150, 420, 400)
PLAIN = speckled()


def is_covered(box, pixels, sure=True):
    return box_mask([text.box for text in find_text(pixels) if text.sure == sure], box).all()


@pytest.mark.parametrize(
    "style",
    [
        {},
        {"size": 10},
        {"size": 90, "text": "Doe Jane"},
        {"ink": 0},
        {"ink": 1700},
        {"turns": 1},
        {"turns": 2, "mirrored": True},
        {"text": "Müller, J.  12.03.1961"},
    ],
)
def test_text_is_found_whole_and_little_else(style):
    pixels, box = written(PLAIN, (60, 70), **style)
    assert is_covered(box, pixels) and sum(text.box.area for text in find_text(pixels)) < 2.2 * box.area


def test_text_on_a_plate_in_an_enlarged_jpeg():
    grey = np.interp(PLAIN, (1300, 1800), (0, 255)).astype(np.uint8)
    grey[60:95, 50:260] = 0
    pixels, box = written(grey, (60, 70), ink=255)
    pixels = cv2.imdecode(cv2.imencode(".jpg", cv2.resize(pixels, None, fx=2, fy=2), [1, 70])[1], 0)
    assert is_covered(Box(2 * box.x0, 2 * box.y0, 2 * box.x1, 2 * box.y1), pixels.astype(np.uint16))


@pytest.mark.parametrize(("radius", "gap"), [(3, 8), (4, 13), (8, 20)])
def test_the_neatest_row_of_specks_is_not_text(radius, gap):
    pixels = tissue()[0].astype(np.uint16)
    for number in range(12):
        cv2.circle(pixels, (100 + number * gap, 200), radius, 2500, cv2.FILLED)
    assert not find_text(pixels)


def test_a_name_in_the_lesions_box_is_neither_marked_nor_stored():
    pixels, name = written(PLAIN, (190, 195))
    image, plain = image_of(pixels), mark_region(image_of(PLAIN), BOX)
    cluster = mark_region(image, BOX)
    assert len(cluster.calcifications) == len(plain.calcifications) == len(SPECKS_MM)
    assert not any(name.within(Box.between(c.x, c.y, c.x, c.y)) for c in survey(image).calcifications)
    crop = crop_of(image, cluster)
    assert np.ptp(crop.patch.levels) <= np.ptp(PLAIN)
    assert len(mark_region(crop.as_image("")[0], Box.whole(crop.patch.levels.shape)).calcifications) == len(SPECKS_MM)
    library = Lesson.create("Lesson").store
    assert load_image(library, store_image(library, image, 0)).frame().pixels.max() == PLAIN.max()


def test_the_fill_holds_nothing_of_what_it_replaces():
    box = Box(100, 100, 300, 130)
    one, other = (erased(written(PLAIN, (105, 105), text)[0], (box,)) for text in ("LOVELACE", "BABBAGE"))
    assert np.array_equal(one, other) and np.abs(one.astype(int) - PLAIN)[box.slices].mean() < 15


def test_a_crop_that_was_stored_with_a_name_loses_it_and_the_marks_on_it():
    pixels = written(PLAIN, (190, 195))[0]
    unsearched = replace(image_of(pixels), origin="old")
    old = crop_of(unsearched, mark_region(unsearched, BOX))
    new = old.without_text()
    specks = tuple(c for c in old.cluster.calcifications if c.y > 225)
    assert old.cluster.calcifications != new.cluster.calcifications == specks != ()
    assert np.ptp(new.patch.levels) <= np.ptp(PLAIN) and new.without_text() is new


@pytest.mark.parametrize(
    ("slanted", "header", "reason"),
    [(False, {"BurnedInAnnotation": "YES"}, "none was found"), (True, {}, "may be text")],
)
def test_in_doubt_nothing_is_stored_until_a_user_has_looked(tmp_path, slanted, header, reason):
    pixels = written(PLAIN, (60, 60), slant=30)[0] if slanted else PLAIN
    image = open_image(save_dicom(tmp_path / "image", pixels, **header))
    cluster = mark_region(image, BOX)
    with pytest.raises(CalcMapError, match=f"{reason}.*Check for names"):
        crop_of(image, cluster)
    remember_review(image.fingerprint, Review())
    assert np.ptp(crop_of(image, cluster).patch.levels) <= np.ptp(PLAIN)


def test_black_letters_do_not_make_a_negative(tmp_path):
    Image.fromarray(written(tissue()[0].astype(np.uint16), (60, 70), ink=0)[0]).save(tmp_path / "crop.png")
    assert not open_image(tmp_path / "crop.png").frame().negative


def test_no_simulated_lesion_is_taken_for_text(cases_table):
    images = [open_image(path) for path in cases_table.parent.rglob("*.png")]
    assert len(images) > 100 and not any(find_text(image.frame().pixels) for image in images)


@needs_data
def test_no_real_tissue_is_taken_for_text():
    paths = [*DATA.glob("cbis-*/images/*"), *DATA.glob("inbreast/images/*")]
    assert not [path for path in paths if find_text(open_image(path).frame().pixels)]
