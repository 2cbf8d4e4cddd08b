from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from calcmap.core.api import Box, mark_region, open_image
from calcmap.core.imaging.polarity import looks_negative
from support.data import DATA, needs_data
from support.images import FILM_CLUSTER, labelled_film, speckled


def opened(path, pixels, spacing=0.1):
    Image.fromarray(pixels).save(path)
    return open_image(path, spacing)


@pytest.mark.parametrize(("name", "bits"), [("a.png", 8), ("a.png", 12), ("a.tif", 16)])
def test_a_negative_is_shown_and_analysed_as_its_positive(tmp_path, name, bits):
    film = labelled_film()
    pixels = (film >> 4).astype(np.uint8) if bits == 8 else film << (bits - 12)
    positive, negative = opened(tmp_path / name, pixels), opened(tmp_path / f"not-{name}", 2**bits - 1 - pixels)
    assert negative.frame().negative and not positive.frame().negative
    assert np.abs(negative.frame().render().astype(int) - positive.frame().render()).max() <= 1
    assert mark_region(negative, Box(*FILM_CLUSTER)) == mark_region(positive, Box(*FILM_CLUSTER))


def test_a_crop_is_told_by_its_specks_and_the_user_has_the_last_word(tmp_path):
    negative = opened(tmp_path / "crop.png", 4095 - speckled(), 0.07)
    overruled = replace(negative, negative=False)
    assert len(mark_region(negative, Box(200, 200, 370, 380)).calcifications) >= 8
    assert not mark_region(overruled, Box(200, 200, 370, 380)).calcifications
    assert np.array_equal(negative.frame().pixels, 4095 - speckled()) and overruled.fingerprint == negative.fingerprint


def test_a_white_page_round_a_positive_is_not_air():
    assert not looks_negative(np.pad(labelled_film(), ((100, 400), (600, 500)), constant_values=4095))


@needs_data
def test_no_real_positive_is_reversed_and_every_whole_negative_is():
    assert not any(open_image(path).frame().negative for path in DATA.glob("cbis-*/images/*"))
    for path in [*DATA.glob("ddsm-films/*.jpg"), *DATA.glob("inbreast/normal/*")]:
        frame = open_image(path).frame()
        assert not frame.negative and looks_negative(255 - frame.pixels)
