"""Which panes are on screen, and how the room is shared among them."""

import pytest
from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolBar

from calcmap.viewer.settings import Settings
from calcmap.viewer.workspace import Part
from support.driver import RIGHT, texts_in
from support.images import FILM_CLUSTER, labelled_film, save_dicom, save_study

FOUR = ["R CC", "L CC", "R MLO", "L MLO"]


def on_screen(app):
    return [part for part, widget in app.workspace.parts.items() if widget.isVisible()]


def hung(app):
    return [document.image.label for document in app.state.images.hung]


def places(app):
    return [pane.geometry() for pane in app.workspace.images.panes if pane.isVisible()]


@pytest.fixture
def study(launch, site, tmp_path):
    save_study(tmp_path / "study")
    app = launch(site, [tmp_path / "study"])
    app.window.resize(1920, 1080)
    app.settle()
    return app


def test_a_study_has_the_whole_window_until_there_is_a_cluster(study):
    assert on_screen(study) == [Part.IMAGES] and hung(study) == FOUR
    assert [(place.y(), place.width()) for place in places(study)] == [(0, pytest.approx(480, abs=2))] * 4
    study.draw_box(20, 20, 120, 120)
    assert on_screen(study) == [Part.IMAGES] and "No calcification was found" in texts_in(study.window)

    study.draw_box(200, 200, 370, 380)
    assert on_screen(study) == list(Part) and hung(study) == ["R CC"]
    assert study.workspace.map.width() == pytest.approx(1000, abs=15)
    assert [place.size() for place in places(study)] == [study.workspace.images.hanging.size()]
    study.press("Ctrl+Z")
    assert on_screen(study) == [Part.IMAGES] and hung(study) == FOUR
    assert all(document.shown for document in study.state.images.hung)


def test_linked_views_hang_one_above_the_other_and_any_hanging_can_be_asked_for(study):
    study.draw_box(200, 200, 370, 380)
    study.click_in_the_strip(2)
    assert on_screen(study) == [Part.IMAGES] and hung(study) == FOUR
    study.draw_box(200, 200, 370, 380)
    study.menu("Same lesion as", "R CC")
    upper, lower = places(study)
    assert hung(study) == ["R CC", "R MLO"] and upper.x() == lower.x() and upper.bottom() < lower.top()
    study.press("4")
    assert on_screen(study) == list(Part) and hung(study) == FOUR
    assert len({place.x() for place in places(study)}) == len({place.y() for place in places(study)}) == 2


def test_a_double_click_shows_one_view_alone_and_then_all_again(study):
    study.double_click(study.workspace.images.panes[3], QPoint(5, 5))
    assert hung(study) == ["L MLO"]
    study.double_click(study.pane, QPoint(5, 5))
    assert hung(study) == FOUR


def test_the_cluster_stays_in_sight_with_its_outlines_as_its_pane_narrows(launch, site, tmp_path):
    app = launch(site, [save_dicom(tmp_path / "film", labelled_film(), ImagerPixelSpacing=[0.1, 0.1])])
    whole = app.state.viewport.scale
    app.draw_box(*FILM_CLUSTER)
    for size in ((1366, 768), (1920, 1080), (1000, 600)):
        app.window.resize(*size)
        app.settle()
        seen = QRectF(app.on_screen(*FILM_CLUSTER[:2]), app.on_screen(*FILM_CLUSTER[2:]))
        assert QRectF(app.pane.rect()).contains(seen) and app.state.viewport.scale >= 5
    app.window.resize(1366, 768)
    app.press("Del")
    assert app.state.viewport.scale == pytest.approx(whole)


def test_the_line_on_how_to_mark_is_true(app):
    assert "drag round it with the right mouse button" in texts_in(app.window)
    app.drag(app.pane, [app.on_screen(200, 200), app.on_screen(370, 380)], RIGHT)
    assert app.findings and "To mark" not in texts_in(app.window)
    app.press("Del", "E")
    assert "To mark a cluster, drag round it." in texts_in(app.window)
    app.drag(app.pane, [app.on_screen(180, 180), app.on_screen(400, 400)])
    assert app.findings


def test_the_atlas_is_never_opened_out_of_sight_nor_beside_an_empty_pane(marked):
    marked.press("F9")
    assert on_screen(marked) == [Part.IMAGES]
    marked.press("A")
    assert on_screen(marked) == list(Part)
    marked.press("Ctrl+W")
    assert on_screen(marked) == [Part.MAP]
    marked.press("A")
    assert marked.window.start.isVisible()


def test_widths_and_the_maximised_pane_are_remembered(marked, launch, site, tmp_path):
    handle = marked.workspace.handle(1)
    middle, before = handle.rect().center(), marked.workspace.sizes()
    marked.drag(handle, [middle, middle + QPoint(150, 0)])
    sizes = marked.workspace.sizes()
    assert sizes[0] == before[0] + 150
    marked.press("F10")
    marked.window.close()

    again = launch(site, [tmp_path / "Lovelace.dcm"])
    assert on_screen(again) == [Part.MAP]
    again.press("F10")
    assert again.workspace.sizes() == pytest.approx(sizes, abs=4)


def test_a_pane_floats_with_the_keys_and_comes_back_when_closed(marked):
    marked.menu("In a window of its own", "The map")
    window = marked.workspace.map.window()
    assert window is not marked.window and window.isVisible() and marked.workspace.images.width() > 1366 * 2 / 3
    window.activateWindow()
    assert QTest.qWaitForWindowActive(window)
    QTest.keySequence(window, QKeySequence(Qt.Key.Key_Right))
    assert marked.state.searching.selected is marked.findings.neighbours[1]
    marked.press("Del")
    assert not window.isVisible()
    marked.press("Ctrl+Z")
    window.close()
    marked.settle()
    assert [marked.workspace.widget(n) for n in range(3)] == list(marked.workspace.parts.values())
    assert on_screen(marked) == list(Part)


@pytest.mark.parametrize("monitor_has_gone", [False, True])
def test_a_floating_pane_is_remembered_unless_its_monitor_has_gone(marked, launch, site, tmp_path, monitor_has_gone):
    marked.menu("In a window of its own", "The findings")
    marked.workspace.findings.window().resize(410, 520)
    marked.window.close()
    assert not marked.workspace.findings.isVisible()
    if monitor_has_gone:
        Settings().set("floating/findings", "a monitor at the hospital")
    again = launch(site, [tmp_path / "Lovelace.dcm"])
    window = again.workspace.findings.window()
    assert on_screen(again) == list(Part)
    assert window is again.window if monitor_has_gone else window.size().toTuple() == (410, 520)


def test_every_button_has_a_picture_and_names_its_key(app):
    actions = [action for action in app.window.findChild(QToolBar).actions() if action.text()]
    pictures = [bytes(action.icon().pixmap(48).toImage().constBits()) for action in actions]
    assert len(set(pictures)) == len(actions) > 20 and all(map(any, pictures))
    keys = {action.toolTip(): action.shortcut().toString() for action in actions}
    assert all(f"({key})" in tip for tip, key in keys.items() if key)
