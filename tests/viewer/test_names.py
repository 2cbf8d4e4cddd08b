"""A name in the pixels, on each way out of the window."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPointF

from calcmap.core.api import Box, Library
from calcmap.core.library.exchange import unpack_library
from calcmap.core.teaching.images import load_image
from calcmap.core.teaching.lesson import Lesson
from calcmap.viewer.dialogs.names import NamesDialog
from calcmap.viewer.dialogs.spacing import SpacingDialog
from support.driver import texts_in
from support.images import SPECKS_MM, save_dicom, speckled
from support.text import written

PLAIN = speckled()
NAMED, NAME = written(PLAIN, (150, 130))
INITIAL, LETTER = written(PLAIN, (215, 205), "A")  # too short to be told from a calcification


def opened(launch, site, path, pixels, **header):
    app = launch(site, [save_dicom(path, pixels, WindowCenter=2048, WindowWidth=4096, **header)])
    app.draw_box(200, 190, 370, 380)
    app.press("F9")  # beside the map, thin letters would be shrunk and so dimmed
    return app


def on_sheet(app, x, y):
    eraser = app.dialog.eraser
    return eraser.mapFromScene(eraser.sheet.mapViewToScene(QPointF(x, y)))


def erase(app, box):
    box = box.padded(4)
    app.qtbot.wait(30)  # pyqtgraph drops mouse moves that follow each other closely
    app.drag(app.dialog.eraser.viewport(), [on_sheet(app, box.x0, box.y0), on_sheet(app, box.x1, box.y1)])


def confirm(app):
    app.push("No name is left")
    app.qtbot.wait(40)
    app.settle()


def brightest(app, box):
    first, last = app.on_screen(box.x0, box.y0), app.on_screen(box.x1, box.y1)
    return app.greys()[first.y() : last.y(), first.x() : last.x()].max()


def test_a_name_on_the_breast_is_hidden_and_shown_to_the_user_before_a_picture_is_saved(launch, site, tmp_path):
    app = opened(launch, site, tmp_path / "image", NAMED)
    assert brightest(app, NAME) > 230
    app.press("H")
    assert brightest(app, NAME) == 0
    app.press("H", "O")
    app.menu("Save a picture of", "The mammogram")
    assert "text was found" in texts_in(app.dialog)
    confirm(app)
    app.name_file(tmp_path / "picture")
    assert np.array(Image.open(tmp_path / "picture.png").convert("L")).max() < 230


@pytest.mark.parametrize("key", ["Ctrl+P", "Ctrl+D", "Ctrl+K"])
def test_nothing_leaves_if_the_check_is_cancelled(launch, site, tmp_path, key):
    app = opened(launch, site, tmp_path / "image", PLAIN, SOPClassUID="1.2.840.10008.5.1.4.1.1.7")
    app.press(key)
    assert isinstance(app.dialog, NamesDialog)
    app.push("Cancel")
    assert not app.dialogs and app.window.host.authoring.lesson is None


def test_what_the_user_erases_reaches_no_library_or_lesson_and_is_remembered(launch, site, tmp_path):
    app = opened(launch, site, tmp_path / "image", INITIAL, BurnedInAnnotation="YES")
    assert len(app.document.cluster.calcifications) > len(SPECKS_MM)
    app.press("Ctrl+D")
    erase(app, LETTER)
    confirm(app)
    app.qtbot.waitUntil(lambda: bool(app.dialogs))
    app.dialog.case_id.setText("mine")
    app.push("Add")
    crop = site.crop(site.find("mine").id)
    assert np.ptp(crop.patch.levels) <= np.ptp(PLAIN) and len(crop.cluster.calcifications) == len(SPECKS_MM)

    again = launch(site, [tmp_path / "image"])
    again.press("Ctrl+K", "H")
    lesson = again.window.host.authoring.lesson
    assert load_image(lesson.store, lesson.outline.steps[0].panes[0].image).frame().pixels.max() == PLAIN.max()
    assert not again.dialogs and brightest(again, LETTER) == 0


def test_a_click_keeps_what_was_taken_for_text(launch, site, tmp_path):
    app = opened(launch, site, tmp_path / "image", NAMED)
    app.menu("Check for names…")
    app.click(app.dialog.eraser.viewport(), on_sheet(app, *NAME.centre))
    confirm(app)
    app.press("H")
    assert brightest(app, NAME) > 230


def test_the_preview_of_a_library_erases_and_leaves_out(launch, site, tmp_path):
    app, before = launch(site), site.crop(2)
    site.delete(range(6, 200))
    app.state.libraries.refresh()
    app.settle()
    app.menu("Export the library…")
    app.push("Leave out")
    app.dialog.rows.setCurrentIndex(app.dialog.model.index(1))
    app.push("Enlarge")
    erase(app, Box(10, 10, 60, 30))
    confirm(app)
    app.push("Export")
    app.name_file(tmp_path / "part")
    left = unpack_library(tmp_path / "part.calcmap")
    assert left.snapshot().index.case_ids == Library(site.folder).snapshot().index.case_ids[1:]
    changed = left.crop(2).patch.levels != before.patch.levels
    assert changed[10:30, 10:60].mean() > 0.8 and not changed[40:].any()


def test_the_preview_of_a_lesson_erases_and_leaves_out(launch, site, tmp_path):
    app = opened(launch, site, tmp_path / "image", INITIAL)
    app.press("Ctrl+K")
    cases = app.window.host.authoring.lesson.cases
    app.menu("Export it for students…")
    app.push("Enlarge")
    erase(app, LETTER)
    confirm(app)
    app.dialog.rows.setCurrentIndex(app.dialog.model.index(1))
    app.push("Leave out")
    app.push("Export")
    app.name_file(tmp_path / "lesson")
    lesson = Lesson.unpack(tmp_path / "lesson.calclesson")
    (step,) = lesson.outline.steps
    assert load_image(lesson.store, step.panes[0].image).frame().pixels.max() == PLAIN.max()
    assert len(step.cluster.calcifications) == len(SPECKS_MM) and not lesson.store.cases(cases[:1])


def test_a_screenshot_has_no_name_or_is_refused(run, site, tmp_path):
    common = "--box", "200,190,370,380", "--library", site.folder
    header = {"BurnedInAnnotation": "YES", "WindowCenter": 2048, "WindowWidth": 4096}
    pictures = []
    for text in ("LOVELACE 774411", "VOLECALE 747141"):
        image = save_dicom(tmp_path / "image", written(PLAIN, (150, 130), text)[0], **header)
        assert run("screenshot", tmp_path / "out.png", image, *common)[0] == 0
        pictures.append(np.array(Image.open(tmp_path / "out.png").convert("L"), int))
    assert (np.abs(pictures[0] - pictures[1]) > 130).sum() < 20
    status, _, complaint = run("screenshot", tmp_path / "no.png", save_dicom(image, PLAIN, **header), *common)
    assert status and "Check for names" in complaint and not (tmp_path / "no.png").exists()


def test_no_case_id_is_shown_with_details_hidden(marked):
    name = marked.findings.neighbours[0].case.case_id
    assert name in texts_in(marked.window)
    marked.press("H")
    assert name not in texts_in(marked.window)


def test_the_user_overrules_a_negative_and_that_is_remembered(launch, site, tmp_path):
    Image.fromarray(4095 - PLAIN).save(tmp_path / "negative.png")
    app = launch(site, [tmp_path / "negative.png"])
    assert isinstance(app.dialog, SpacingDialog) and app.dialog.negative.isChecked()
    app.dialog.entry.setText("0.07")
    app.push("The file is a negative")
    app.push("Use this")
    assert not app.document.shown.frame.negative
    assert not launch(site, [tmp_path / "negative.png"]).document.shown.frame.negative
