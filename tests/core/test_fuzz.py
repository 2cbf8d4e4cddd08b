"""Damaged files. Every outcome is a result or a one-line refusal. CALCMAP_STRESS multiplies the rounds."""

import os
import plistlib

import cv2
import numpy as np
import pytest
import roifile
from hypothesis import given
from hypothesis import strategies as st

from calcmap.core.api import (
    Box,
    CalcMapError,
    Library,
    Query,
    Spacing,
    load_clusters,
    mark_region,
    marks_of,
    open_image,
    save_marks,
    search,
)
from calcmap.core.imaging.shown import Shown
from calcmap.core.library.exchange import export_library, unpack_library
from calcmap.core.library.labels import LABEL_COLUMNS, Labels
from calcmap.core.library.table import CasesTable
from calcmap.core.studies.scores import Score, ScoreSheet, read_sheet, save_sheet
from calcmap.core.teaching.generated import lesson_of_cases
from calcmap.core.teaching.lesson import Lesson
from support.data import DATA, needs_data
from support.images import image_of, save_view, speckled

STRESS = int(os.environ.get("CALCMAP_STRESS", "1"))
SMALL = speckled([(5, 5), (6, 7), (7, 5.5)], side_mm=14)


def survivors(path, read, rounds, within=None):
    """Damages the file again and again, and gives what was read each time that it was not refused."""
    rng, whole, results = np.random.default_rng(0), path.read_bytes(), []
    for _ in range(rounds * STRESS):
        data, reach = bytearray(whole), min(within or len(whole), len(whole))
        at = int(rng.integers(reach))
        match rng.integers(4):
            case 0:
                del data[at:]
            case 1:
                data[at : at + int(rng.integers(3))] = rng.choice(
                    [b"-", b"9999999", b"\0", b'"', b"e999", b"\xff\xff", b""]
                )
            case _:
                for place in rng.integers(reach, size=rng.integers(1, 4)):
                    data[place] = rng.integers(256)
        path.write_bytes(data)
        try:
            results.append(read(path))
        except CalcMapError as error:
            assert "\n" not in str(error)
    return results


def look_at(path):
    image = open_image(path)
    shown = Shown.of(image)
    assert shown.frame.render().shape == (image.rows, image.columns) and isinstance(image.read_tags(), list)
    return shown.frame.pixels


def test_dicom(tmp_path):
    path = save_view(
        tmp_path / "a", "L", "CC", 0, WindowCenter=1500, WindowWidth=400, RescaleSlope=1, PixelPaddingValue=0
    )
    assert survivors(path, look_at, 400, within=800)


@needs_data
@pytest.mark.parametrize(
    "name", ["ge-sigmoid-and-luts-jpeg-lossless.dcm", "rsna-monochrome2-j2k.dcm", "spacing-test-pattern.dcm"]
)
def test_real_dicom(tmp_path, name):
    (path := tmp_path / name).write_bytes((DATA / "dicom" / name).read_bytes())
    assert survivors(path, lambda damaged: look_at(damaged).shape, 15, within=4000)


@pytest.mark.parametrize("suffix", ["png", "tif", "jpg", "pgm"])
def test_rasters(tmp_path, suffix):
    cv2.imwrite(str(path := tmp_path / f"a.{suffix}"), (SMALL[:40, :40] // 16).astype(np.uint8))
    whole = look_at(path)
    results = survivors(path, look_at, 150)
    assert suffix != "png" or all(np.array_equal(pixels, whole) for pixels in results)  # the one with a checksum


@pytest.mark.parametrize("name", ["a.json", "a.csv", "a.xml", "a.OVERLAY", "a.roi"])
def test_marks(tmp_path, name):
    image, path = image_of(SMALL), tmp_path / name
    save_marks(path, marks_of(image, (mark_region(image, Box(40, 40, 130, 130)),)))
    if name == "a.xml":
        path.write_bytes(
            plistlib.dumps(
                {"Images": [{"ROIs": [{"Name": "Cluster", "Point_px": ["(40, 40)", "(130, 50)", "(90, 140)"]}]}]}
            )
        )
    elif name == "a.OVERLAY":
        path.write_text(f"ABNORMALITY 1\nBOUNDARY\n40 40 {'2 ' * 60}{'4 ' * 60}{'7 ' * 60}#")
    elif name == "a.roi":
        roifile.ImagejRoi.frompoints([(40, 40), (130, 50), (90, 140)]).tofile(path)
    assert load_clusters(path, image)
    for clusters in survivors(path, lambda damaged: load_clusters(damaged, image), 80):
        assert all(np.isfinite(Query.of([(image, cluster)]).features.measurements).all() for cluster in clusters)


def test_tables_and_scores(cases_table, tmp_path):
    (table := tmp_path / "a.csv").write_bytes(cases_table.read_bytes()[:900])
    assert survivors(
        table, lambda path: [(Labels.parse(row.cells), row.number("x0")) for row in CasesTable.read(path).rows], 300
    )
    save_sheet(sheet := tmp_path / "a.calcscores", ScoreSheet("study", "reader", (Score(1, 0, 5.0),)))
    assert survivors(sheet, read_sheet, 200)


@given(st.dictionaries(st.sampled_from(LABEL_COLUMNS), st.text()), st.text())
def test_any_typed_text(cells, typed):
    for parse in (lambda: Labels.parse(cells), lambda: Spacing.parse(typed), lambda: Box.parse(typed)):
        try:
            parsed = parse()
        except CalcMapError:
            continue
        assert not isinstance(parsed, Labels) or Labels.from_text(parsed.to_text()) == parsed


def test_a_damaged_library_file_or_lesson_is_never_shown_as_whole(site, tmp_path):
    def labels_of(path):
        library = unpack_library(path)
        return [case.labels for case in library.cases(range(1, 4))]

    export_library(site, file := tmp_path / "a.calcmap", ids=[1, 2, 3])
    assert all(
        found == [case.labels for case in site.cases([1, 2, 3])]
        for found in survivors(file, labels_of, 60, within=60_000)
    )
    lesson = lesson_of_cases("A", site, [1])
    lesson.export(file := tmp_path / "a.calclesson")
    expected = lesson.outline.steps[0].key
    assert all(key == expected for key in survivors(file, lambda path: Lesson.unpack(path).outline.steps[0].key, 30))


def test_a_damaged_library(site):
    query = Query.of_row(site.snapshot(), 0)
    assert survivors(site.file, lambda path: search(query, Library(path)), 25, within=120_000)


def test_limits_are_refused_at_once(tmp_path):
    with (vast := tmp_path / "vast.csv").open("wb") as file:
        file.truncate(300 * 2**20)
    (many := tmp_path / "many.csv").write_text("x,y\n" + "1,1\n" * 20_001)
    for read, cause in (
        (lambda: CasesTable.read(vast), "200 MB"),
        (lambda: load_clusters(many, image_of(SMALL)), "20,000 points"),
    ):
        with pytest.raises(CalcMapError, match=cause):
            read()
