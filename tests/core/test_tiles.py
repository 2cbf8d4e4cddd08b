import numpy as np
import pytest

from benchmarks import tiles as benchmark
from calcmap.core.api import mark_region
from calcmap.core.imaging.patch import cut_patch
from calcmap.core.library.tiles import GROUND, FieldOfView, draw_tile, field_of, shrunk_tile
from support.data import marked_rows, needs_data
from support.images import SPECKS_MM, image_of, speckled, tissue


def marked(pixels, spacing=(0.07, 0.07)):
    image = image_of(pixels, spacing)
    return cut_patch(image, image.bounds), mark_region(image, image.bounds)


@pytest.mark.parametrize("spacing", [(0.07, 0.07), (0.05, 0.1)])
@pytest.mark.parametrize("side", [32, 96, 400])
def test_each_speck_is_bright_at_its_own_place(spacing, side):
    patch, cluster = marked(speckled(spacing=spacing), spacing)
    field, tile = field_of(patch, cluster), draw_tile(patch, cluster, side)
    for x, y in ((np.array(SPECKS_MM) - (field.left, field.top)) * side / field.side).astype(int):
        assert tile[y - 1 : y + 2, x - 1 : x + 2].max() > 120
    assert tile.shape == (side, side) and abs(np.median(tile) - GROUND) < 10


@pytest.mark.parametrize("seed", range(3))
def test_grain_never_becomes_calcium(seed):
    patch, cluster = marked(tissue(seed=seed)[0])
    assert draw_tile(patch, cluster, 96).max() < GROUND + 50


def test_a_field_beyond_the_crop_and_a_flat_crop_are_plain_ground():
    patch, cluster = marked(speckled())
    assert (draw_tile(patch, cluster, 40, FieldOfView(500, -500, 10)) == GROUND).all()
    assert (draw_tile(*marked(np.full((90, 90), 7)), 40) == GROUND).all()


def test_one_bright_pixel_survives_shrinking():
    tile = np.full((160, 160), GROUND, np.uint8)
    tile[81, 42] = 250
    small = shrunk_tile(tile, 32)
    assert small[16, 8] > 160 and np.count_nonzero(small != GROUND) == 1


@needs_data
def test_nine_in_ten_real_calcifications_stand_out_and_little_else_does():
    share, others = benchmark.figures(marked_rows("inbreast") + marked_rows("cbis-native"), benchmark.as_stored)
    assert share >= 0.9 and others < 1
