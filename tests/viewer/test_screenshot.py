import json

import cv2
import numpy as np
import pytest

from calcmap.core.library.tiles import shrunk_tile, thumbnail_pixels
from support.images import FILM_CLUSTER, labelled_film, save_dicom


def test_a_screenshot_does_not_depend_on_who_the_patient_is(run, site, tmp_path, home):
    pictures = []
    for name in ("Lovelace", "Somerville"):
        film = save_dicom(
            tmp_path / name, labelled_film(), ImagerPixelSpacing=[0.1, 0.1], PatientName=name, PatientID=name
        )
        status, *_ = run(
            "screenshot",
            tmp_path / "out.png",
            film,
            "--box",
            ",".join(map(str, FILM_CLUSTER)),
            "--library",
            site.folder,
        )
        assert status == 0
        pictures.append(cv2.imread(str(tmp_path / "out.png")))
    malignant = (np.abs(pictures[0] - np.array([0x3B, 0x74, 0xE8])).max(axis=2) < 3).sum()
    assert np.array_equal(*pictures) and malignant > 200 and not (home / "marks").exists()


def test_the_json_tells_where_each_neighbour_is_drawn(run, site, tmp_path):
    status, out, _ = run("screenshot", tmp_path / "out.png", "--library", site.folder, "--size", "1366x768", "--json")
    picture, tiles = cv2.imread(str(tmp_path / "out.png"), cv2.IMREAD_GRAYSCALE), json.loads(out)["tiles"]
    assert status == 0 and picture.shape == (768, 1366) and len(tiles) == 30
    thumbnails = {case.case_id: thumbnail_pixels(case.thumbnail) for case in site.cases(site.case_ids())}
    for tile in tiles[1:]:
        x0, y0, x1, y1 = tile["box"]
        assert np.array_equal(picture[y0:y1, x0:x1], shrunk_tile(thumbnails[tile["case_id"]], x1 - x0))


@pytest.mark.parametrize("size", ["1920", "0x0", "99999x600", "wide"])
def test_a_size_that_is_none_is_refused(run, tmp_path, size):
    status, _, error = run("screenshot", tmp_path / "out.png", "--size", size)
    assert status != 0 and "--size" in error and not (tmp_path / "out.png").exists()
