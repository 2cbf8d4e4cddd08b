import math

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QRectF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolBar

from calcmap.core.api import Box, Spacing
from calcmap.core.detection.proposals import Proposal
from calcmap.viewer.export.pages import sharp_image
from support.driver import MIDDLE, texts_in
from support.images import labelled_film, save_dicom, save_study, save_view, speckled


def test_one_to_one_shows_the_stored_pixels(app):
    app.press("9", "O")
    x, y = app.on_screen(200, 200).toTuple()
    expected = app.document.shown.frame.render()[200:300, 200:300]
    assert any(
        np.array_equal(app.greys()[y + dy : y + dy + 100, x + dx : x + dx + 100], expected)
        for dx in (-1, 0)
        for dy in (-1, 0)
    )


def test_window_pan_zoom_invert_enhance_and_an_exact_reset(app):
    first = app.greys()
    for change in (
        lambda: app.drag(app.pane, [QPoint(200, 200), QPoint(150, 260)]),
        lambda: app.drag(app.pane, [QPoint(200, 200), QPoint(150, 260)], MIDDLE),
        lambda: app.wheel(app.pane, QPoint(100, 300), 2),
        *(lambda key=key: app.press(key) for key in "IXP"),
    ):
        before = app.greys()
        change()
        assert np.abs(app.greys() - before).mean() > 1
    app.press("Space")
    assert np.array_equal(app.greys(), first)


def test_the_wheel_zooms_about_the_pointer(app):
    at = app.on_screen(400, 150)
    app.wheel(app.pane, at, 5)
    assert (app.on_screen(400, 150) - at).manhattanLength() <= 2


def test_the_ruler_measures_millimetres_with_oblong_pixels(launch, site, tmp_path, monkeypatch):
    app = launch(site, [save_view(tmp_path / "a", "L", "CC", 0, ImagerPixelSpacing=[0.1, 0.05])])
    written = []
    monkeypatch.setattr(
        "calcmap.viewer.image.overlays.draw_text", lambda _, __, text, *rest, **more: written.append(text)
    )
    app.press("R")
    app.drag(app.pane, [app.on_screen(100, 100), app.on_screen(400, 300)])
    app.greys()
    assert float(next(text for text in reversed(written) if text.endswith(" mm"))[:-3]) == pytest.approx(
        math.hypot(15, 20), abs=0.15
    )


def test_the_loupe_magnifies_what_is_under_it(app):
    app.press("O")
    speck, plain = app.on_screen(20.5 / 0.07, 20 / 0.07), app.greys()
    app.press("M")
    app.drag(app.pane, [speck], MIDDLE)
    QTest.mouseMove(app.pane.viewport(), speck)
    x, y = speck.toTuple()

    def area_of_speck(greys):
        around = greys[y - 9 : y + 10, x - 9 : x + 10]
        return np.count_nonzero(around > (around.max() + np.median(around)) / 2)

    assert area_of_speck(app.greys()) / area_of_speck(plain) == pytest.approx(4, abs=1.5)


def test_a_study_hangs_back_to_back_at_one_scale_with_its_prior_at_hand(launch, site, tmp_path):
    save_study(tmp_path / "in" / "now")
    save_view(tmp_path / "in" / "old", "R", "CC", 9, StudyDate="20200101", ImagerPixelSpacing=[0.1, 0.1])
    app = launch(site, [tmp_path / "in"])
    images, panes = app.state.images, app.workspace.images.panes
    assert [d.image.label for d in images.hung] == ["R CC", "L CC", "R MLO", "L MLO"]
    app.press("2", "-")
    right, left = (pane.to_screen.mapRect(QRectF(-0.5, -0.5, 571, 571)) for pane in panes[:2])
    assert (right.right(), left.left()) == pytest.approx((app.pane.width(), 0), abs=0.6)
    assert [d.image.label for d in images.hung] == ["R CC", "L CC"]
    app.press("3")
    old, new = (pane.to_screen.m11() for pane in panes[:2])
    assert old / new == pytest.approx(0.1 / 0.07) and images.is_prior(images.hung[0])


def test_two_patients_never_hang_together(launch, site, tmp_path):
    save_study(tmp_path / "in" / "a")
    save_view(tmp_path / "in" / "b", "L", "CC", 9, PatientID="someone else")
    app = launch(site, [tmp_path / "in"])
    app.click_in_the_strip(4)
    assert [d.image.visit.patient_id for d in app.state.images.hung] == ["someone else"]


def test_hiding_details_hides_names_tags_and_burned_in_labels(launch, site, tmp_path, monkeypatch):
    app = launch(site, [save_dicom(tmp_path / "Lovelace.dcm", labelled_film(), ImagerPixelSpacing=[0.1, 0.1])])
    written = []
    monkeypatch.setattr(
        "calcmap.viewer.image.corners.draw_text", lambda _, __, text, *rest, **more: written.append(text)
    )
    app.press("T")

    def exposed():
        written.clear()
        greys, tree = app.greys(), app.window.tags.tree
        tags = [tree.topLevelItem(row).text(1) for row in range(tree.topLevelItemCount())]
        (x0, y0), (x1, y1) = app.on_screen(940, 740).toTuple(), app.on_screen(1400, 830).toTuple()
        text = " ".join([*written, *tags, texts_in(app.window)])
        return [secret in text for secret in ("Lovelace", "774411", "19511210", "ACC990077")] + [
            greys[y0:y1, x0:x1].max() > 100
        ]

    assert all(exposed())
    app.press("H")
    assert not any(exposed()) and not app.window.menus["Open recent"].isEnabled()


def test_recent_files_and_the_library_are_remembered(app, launch, site):
    app.window.close()
    again = launch()
    again.menu("Open recent", "Lovelace.dcm")
    assert again.state.libraries.library.folder == site.folder and again.document.file_name == "Lovelace.dcm"


def test_every_key_is_unique_and_on_the_sheet_and_the_toolbar_fits_a_small_screen(app):
    keys = [key.toString() for action in app.window.menus for key in action.shortcuts()]
    assert len(keys) == len(set(keys))
    assert app.window.findChild(QToolBar).sizeHint().width() <= 1366
    app.press("F2")
    assert all(meaning in texts_in(app.dialog) for _, meaning in app.window.menus.keys())  # noqa: SIM118


def test_labels_are_hidden_by_the_corrected_spacing(launch, site, tmp_path):
    app = launch(site, [save_dicom(tmp_path / "film.dcm", labelled_film(), ImagerPixelSpacing=[0.01, 0.01])])
    app.press("H")
    app.state.images.correct([app.document], spacing=Spacing(0.1, 0.1))
    (x0, y0), (x1, y1) = app.on_screen(940, 740).toTuple(), app.on_screen(1400, 830).toTuple()
    assert app.greys()[y0:y1, x0:x1].max() < 100
    app.press("H")
    assert app.greys()[y0:y1, x0:x1].max() > 100


def test_invert_turns_the_tissue_and_leaves_the_air_dark(launch, site, tmp_path):
    y, x = np.indices((2000, 1500))
    breast, nipple = np.hypot(x / 900, (y - 1000) / 800) < 1, np.hypot(x - 920, y - 1000) < 45
    pixels = np.where(breast | nipple, np.random.default_rng(0).normal(900, 30, x.shape), 0)
    pixels[900:1100, 300:500] = 0  # fat that is as dark as the air
    pixels[600:700, 100:200] = 4000
    app = launch(site, [save_dicom(tmp_path / "a", pixels.astype(np.uint16), ImagerPixelSpacing=[0.1, 0.1])])

    def greys_at(*points):
        greys = app.greys()
        return np.array([greys[app.on_screen(*point).toTuple()[::-1]] for point in points])

    tissue = (600, 1000), (400, 1000), (150, 650), (945, 1000)
    before = greys_at(*tissue)
    app.press("I")
    assert greys_at(*tissue) == pytest.approx(255 - before, abs=1)
    assert not greys_at((1300, 300), (1000, 1000), (700, 1900)).any()


@pytest.mark.parametrize("level", [0, 4000])
def test_marks_show_on_the_brightest_and_the_darkest_tissue(launch, site, tmp_path, level):
    pixels = speckled()
    pixels[:170] = level
    app = launch(site, [save_dicom(tmp_path / "a", pixels)])
    app.draw_box(30, 50, 130, 130)
    app.draw_box(200, 200, 370, 380)
    app.press("0")
    app.document.proposals = {1: Proposal(Box(300, 50, 400, 130), 9)}
    greys = app.greys()
    for left in (30, 300):
        x, y = app.on_screen(left, 130).toTuple()
        assert np.ptp(greys[y - 4 : y + 5, x + 5 : x + 50]) > 120


def test_a_saved_picture_has_detail_that_the_screen_has_no_room_for(launch, site, tmp_path):
    stripes = np.tile(np.arange(1800) // 2 % 2 * 4000, (1800, 1)).astype(np.uint16)
    app = launch(site, [save_dicom(tmp_path / "a", stripes, WindowCenter=2000, WindowWidth=4000)])
    assert app.greys()[300, 600:750].std() < 80
    picture = sharp_image(app.workspace.images.hanging)
    assert np.std([picture.pixelColor(x, 900).red() for x in range(1800, 2250)]) > 90
