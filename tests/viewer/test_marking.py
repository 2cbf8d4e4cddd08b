import hashlib
import subprocess
from dataclasses import astuple, replace
from pathlib import Path

import cv2
import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF
from PySide6.QtTest import QTest

from calcmap.core.api import Box, Spacing
from calcmap.core.marks.autosave import remember_marks
from calcmap.core.marks.document import marks_of
from calcmap.core.marks.model import Region, Shape
from support.driver import LEFT, PLAIN, texts_in
from support.images import FILM_CLUSTER, SPECKS_MM, labelled_film, save_dicom, save_study, save_view, speckled, tissue


def count(app):
    return len(app.document.cluster.calcifications) if app.document.cluster else None


def test_clicks_remove_and_add_and_every_step_can_be_undone(marked):
    speck = marked.on_screen(17 / 0.07, 18 / 0.07)
    for _ in range(3):  # quicker than the worker
        marked.click(marked.pane, speck, settle=False)
    marked.settle()
    counts = [count(marked)]
    for key in ["Ctrl+Z"] * 4 + ["Ctrl+Y"] * 2:
        marked.press(key)
        counts.append(count(marked))
    assert counts == [7, 8, 7, 8, None, 8, 7]


def test_ellipse_lasso_and_escape(app):
    app.press("E")
    app.drag(app.pane, [app.on_screen(180, 180), app.on_screen(400, 400)])
    app.press("0", "L")
    app.drag(app.pane, [app.on_screen(*point) for point in ((20, 20), (120, 30), (100, 130), (30, 100))])
    assert [(c.region.shape, len(c.calcifications)) for c in app.document.clusters] == [
        (Shape.ELLIPSE, 8),
        (Shape.LASSO, 0),
    ]
    app.click(app.pane, app.on_screen(290, 200))
    assert app.document.chosen == 0 and app.findings

    QTest.mousePress(app.pane.viewport(), LEFT, PLAIN, app.on_screen(400, 20))
    for point in ((500, 20), (500, 120)):
        QTest.mouseMove(app.pane.viewport(), app.on_screen(*point))
    app.press("Esc")
    QTest.mouseRelease(app.pane.viewport(), LEFT, PLAIN, app.on_screen(400, 120))
    app.settle()
    assert len(app.document.clusters) == 2


def test_the_slider_answers_while_it_is_held_and_is_one_step_to_undo(marked):
    slider = marked.workspace.images.controls.sensitivity
    slider.setSliderDown(True)
    for value in (14, 17, 20):
        slider.setValue(value)
        marked.settle()
    assert count(marked) > 8
    slider.setSliderDown(False)
    marked.press("Ctrl+Z")
    assert (count(marked), slider.value()) == (8, 10)


def test_marks_and_spacing_come_back_after_a_crash_and_the_source_is_untouched(launch, site, tmp_path):
    cv2.imwrite(str(path := tmp_path / "scan.png"), speckled())
    before = hashlib.sha256(path.read_bytes()).digest()
    app = launch(site, [path])
    app.push("Cancel")
    app.draw_box(200, 200, 370, 380)  # asks again, and then goes on
    QTest.keyClicks(app.dialog.entry, "70")
    app.push("Use this")
    assert "outside 0.005 to 1 mm" in texts_in(app.dialog)
    app.dialog.entry.setText("0,07")
    app.push("Use this")
    app.click(app.workspace.findings.distribution.rows[0].accept)

    again = launch(site, [path.rename(tmp_path / "moved.png")])  # the first window was never closed
    assert not again.dialogs and again.document.image.spacing == Spacing(0.07, 0.07)
    assert again.document.clusters == app.document.clusters and again.document.cluster.terms and again.findings
    assert hashlib.sha256((tmp_path / "moved.png").read_bytes()).digest() == before


def test_marks_that_cannot_be_saved_are_not_dropped_in_silence(app, home):
    (home / "marks").write_text("a file where the folder should be")
    app.draw_box(200, 200, 370, 380)
    assert "marks cannot be saved" in app.window.notice.text.text()
    assert not app.window.close()
    app.push("Quit anyway")
    assert not app.window.isVisible()


@pytest.mark.parametrize("kind", ["JSON", "CSV"])
def test_save_and_load(marked, tmp_path, kind):
    marked.menu(f"Save marks as {kind}…")
    marked.name_file(tmp_path / "mine")
    marked.press("Del")
    assert marked.findings is None
    marked.drop(tmp_path / f"mine.{kind.lower()}")
    assert count(marked) == 8 and marked.findings


def test_marks_at_another_scale_are_previewed_before_they_are_used(app, tmp_path):
    np.savetxt(tmp_path / "points.csv", np.array(SPECKS_MM) / 0.035, delimiter=",", header="x,y", comments="")
    app.drop(tmp_path / "points.csv")
    assert app.dialog.factor.value() == pytest.approx(0.5, rel=0.005) and not app.document.clusters
    assert len(app.dialog.preview.clusters[0].calcifications) == 8
    app.push("Use these marks")
    assert count(app) == 8


def test_find_clusters_and_take_one(launch, site, tmp_path):
    app = launch(site, [save_dicom(tmp_path / "film", labelled_film(), ImagerPixelSpacing=[0.1, 0.1])])
    app.press("F")
    app.click(app.pane, app.on_screen(*Box(*FILM_CLUSTER).centre))
    assert count(app) == 8 and not app.document.proposals and app.findings


def test_closing_an_image_calls_off_its_search_for_clusters(app):
    document = app.document
    app.state.marking.find_clusters()
    app.state.images.show([])
    app.settle()
    assert not document.proposals and not app.state.marking.pending


def test_views_are_linked_searched_together_and_linked_again_after_a_restart(launch, site, tmp_path):
    save_study(tmp_path / "study")
    app = launch(site, [tmp_path / "study"])
    for place in (1, 3):
        app.click_in_the_strip(place)
        app.draw_box(200, 200, 370, 380)
    alone = app.findings.to_json()
    app.menu("Same lesion as", "L CC, cluster 1")
    assert len(app.state.searching.answer.query.views) == 2 and app.findings.to_json() != alone
    app.press("Ctrl+P")
    app.push("Save")
    app.name_file(tmp_path / "page")
    listed = subprocess.run(["pdfimages", "-list", tmp_path / "page.pdf"], capture_output=True, text=True, check=True)
    assert listed.stdout.count(" image ") == 1 + 2 + 10  # the map, both views and the neighbours

    again = launch(site, [tmp_path / "study"])
    again.click(again.workspace.images.panes[1], QPoint(5, 5))
    assert Path(again.document.image.name).name == "LCC" and "searched in 2 views" in texts_in(again.window)


def test_marks_follow_a_flipped_image(launch, site, tmp_path):
    app = launch(site, [save_view(tmp_path / "a", "R", "CC", 0, PatientOrientation=["A", "R"])])
    assert (
        app.on_screen(0, 0).x() > app.on_screen(500, 500).x() and app.on_screen(0, 0).y() > app.on_screen(500, 500).y()
    )
    app.press("O")
    x, y = app.on_screen(17 / 0.07, 18 / 0.07).toTuple()
    assert app.greys()[y, x] > app.greys()[y, x + 12] + 30
    app.draw_box(200, 200, 370, 380)
    assert count(app) == 8


def test_stepping_through_tomosynthesis_and_marking_one_frame(launch, site, tmp_path):
    stack = np.stack([tissue(seed=n)[0].astype(np.uint16) for n in range(4)] + [speckled()])
    app = launch(site, [save_dicom(tmp_path / "tomo", stack)])
    app.wheel(app.pane, QPoint(50, 50), -1)
    app.press("Down", "Down")
    app.draw_box(200, 200, 370, 380)
    assert (app.document.cluster.frame, count(app)) == (4, 8)
    assert launch(site, [tmp_path / "tomo"]).document.shown.index == 4


def test_loading_saved_marks_again_goes_back_to_them(marked, tmp_path):
    saved = marked.document.clusters
    marked.menu("Save marks as JSON…")
    marked.name_file(tmp_path / "mine")
    marked.state.marking.toggle_term("amorphous", suggested=False)
    marked.settle()
    assert marked.document.clusters != saved
    marked.drop(tmp_path / "mine.json")
    assert marked.document.clusters == saved


def test_two_windows_on_one_image_keep_each_others_marks(launch, site, tmp_path):
    path = save_view(tmp_path / "one.dcm", "L", "CC", seed=0)
    first, second = launch(site, [path]), launch(site, [path])
    first.draw_box(200, 200, 370, 380)
    second.draw_box(20, 20, 150, 150)
    assert len(launch(site, [path]).document.clusters) == 2
    second.press("Del")
    assert launch(site, [path]).document.clusters == first.document.clusters


def test_a_click_zooms_in_rather_than_change_what_cannot_be_seen(marked):
    before = marked.document.cluster
    marked.state.viewport.zoom_to(3)
    marked.click(marked.pane, marked.on_screen(17 / 0.07, 18 / 0.07))
    assert marked.document.cluster == before and marked.state.viewport.scale >= 5


def test_a_box_on_an_image_that_is_left_before_it_loads_holds_up_nothing(launch, site, tmp_path):
    app = launch(site, [save_dicom(tmp_path / name, speckled(seed=n), PatientID=name) for n, name in enumerate("ab")])
    shown, other = app.state.images.documents
    for document in (other, shown):
        app.state.marking.draw(document, Region.of(Box(200, 200, 370, 380)))
    app.settle()
    assert other.cluster and shown.cluster and app.findings


def test_a_patient_named_on_one_view_is_left_out_from_the_linked_one(launch, site, tmp_path):
    paths = [tmp_path / f"{seed}.png" for seed in range(2)]
    for seed, path in enumerate(paths):
        cv2.imwrite(str(path), speckled(seed=seed))
    app = launch(site, paths, Spacing(0.07, 0.07))
    app.draw_box(200, 200, 370, 380)
    app.menu("Whose image is this…")
    app.dialog.entry.setText("hospital-number-10")
    app.push("OK")
    assert "left out" in app.state.notices.text
    first = app.document
    app.press("PgDown")
    app.draw_box(200, 200, 370, 380)
    assert not app.findings.own_patient_left_out
    app.state.marking.link(first, first.cluster)
    app.settle()
    assert app.findings.own_patient_left_out


def test_two_windows_keep_and_take_up_each_others_edits(marked, launch, site, tmp_path):
    first, second = marked, launch(site, [tmp_path / "Lovelace.dcm"])

    def counts(app):
        return [len(cluster.calcifications) for cluster in app.document.clusters]

    second.press("0")
    first.click(first.pane, first.on_screen(17 / 0.07, 18 / 0.07))
    second.draw_box(20, 20, 150, 150)  # before it has heard of that click
    assert counts(second) == [7, 0] and second.document.chosen == 1
    first.state.images.correct([first.document], spacing=Spacing(0.08, 0.08))
    first.settle()
    second.press("Ctrl+Z")
    assert counts(second) == [7] and second.document.image.spacing == Spacing(0.08, 0.08)
    second.press("Ctrl+Y")
    first.press("Ctrl+Z")
    assert counts(first) == [8, 0] and first.document.chosen == 0
    first.press("Del")
    second.focus()
    second.settle()
    assert counts(second) == counts(launch(site, [tmp_path / "Lovelace.dcm"])) == [0]


def mark_views(launch, site, folder, views):
    """Each of (view, date), with a cluster drawn on it."""
    paths = [save_view(folder / f"{n}.dcm", "L", view, n, StudyDate=day) for n, (view, day) in enumerate(views)]
    app = launch(site, paths)
    documents = sorted(app.state.images.documents, key=lambda document: document.image.name)
    for document in documents:
        app.state.marking.draw(document, Region.of(Box(200, 200, 370, 380)))
    app.state.images.activate(documents[0])
    app.settle()
    return app, documents


def offered_links(app):
    (menu := app.window.menus["Same lesion as"].menu()).aboutToShow.emit()
    return {action.text().partition(":")[0]: action.isChecked() for action in menu.actions()}


def test_only_other_views_of_one_examination_are_linked(launch, site, tmp_path):
    views = [("CC", "20240305"), ("MLO", "20240305"), ("ML", "20240305"), ("CC", "20240305"), ("MLO", "20220101")]
    app, (cc, mlo, ml, _, _) = mark_views(launch, site, tmp_path, views)
    for name in ("L MLO,", "L ML,"):
        app.menu("Same lesion as", name)
    assert offered_links(app) == {"L MLO, cluster 1": True, "L ML, cluster 1": True}
    assert len(app.state.searching.answer.query.views) == 3
    app.menu("Same lesion as", "L ML,")
    assert [document for document, _ in app.state.marking.linked(cc)] == [cc, mlo]

    app.press("0")
    app.draw_box(20, 20, 150, 150)
    app.menu("Same lesion as", "L MLO,")
    assert cc.clusters[0].lesion != cc.clusters[1].lesion == mlo.cluster.lesion != ml.cluster.lesion


def test_a_link_to_a_prior_that_was_saved_earlier_pools_nothing(launch, site, tmp_path):
    views = [("CC", "20240305"), ("MLO", "20220101"), ("MLO", "20240305")]
    app, documents = mark_views(launch, site, tmp_path, views)
    for document in documents:
        marks = marks_of(*document.marked)
        remember_marks(replace(marks, clusters=(replace(document.cluster, lesion="one"),)), marks)
    app = launch(site, [Path(document.image.name) for document in documents])
    assert [document.file_name for document, _ in app.state.marking.linked(app.document)] == ["0.dcm", "2.dcm"]
    assert len(app.state.searching.answer.query.views) == 2
    app.press("Ctrl+D")
    assert "Keeps 2 views" in texts_in(app.dialog)


def drag_handle(app, start, end):
    first, last = app.on_screen(*start), app.on_screen(*end)
    app.drag(app.pane, [first, (first + last) / 2, last])


@pytest.mark.parametrize("orientation", [["A", "R"], ["P", "L"], ["F", "A"]])
def test_handles_resize_and_move_a_region_in_one_step_each_and_keep_the_clicks(launch, site, tmp_path, orientation):
    app = launch(site, [save_view(tmp_path / "a", "R", "CC", 0, PatientOrientation=orientation)])
    app.draw_box(200, 200, 370, 380)
    for point in ((17 / 0.07, 18 / 0.07), (215, 365)):  # one is removed, and one added
        app.click(app.pane, app.on_screen(*point))
    clicked, window = app.document.cluster, app.document.window
    (added,) = [c for c in clicked.calcifications if c.by_hand]

    drag_handle(app, (370, 380), (420, 440))
    resized = app.document.cluster
    assert astuple(resized.region.box) == pytest.approx((200, 200, 420, 440), abs=2)
    drag_handle(app, (310, 440), (335, 420))
    moved = app.document.cluster
    assert astuple(moved.region.box) == pytest.approx((225, 180, 445, 420), abs=3)
    assert added in moved.calcifications and moved.rejected == clicked.rejected and count(app) == 8
    assert app.document.window == window and len(app.document.clusters) == 1
    for earlier in (resized, clicked):
        app.press("Ctrl+Z")
        assert app.document.cluster == earlier


def test_a_lasso_is_stretched_by_its_handles_and_escape_lets_go(app):
    app.press("0", "L")
    app.drag(app.pane, [app.on_screen(*point) for point in ((100, 200), (400, 200), (300, 400), (200, 400))])
    drag_handle(app, (400, 400), (550, 500))
    stretched = app.document.cluster
    assert np.allclose(stretched.region.polygon[:4], [(100, 200), (550, 200), (400, 500), (250, 500)], atol=4)
    QTest.mousePress(app.pane.viewport(), LEFT, PLAIN, app.on_screen(100, 200))
    QTest.mouseMove(app.pane.viewport(), app.on_screen(20, 20))
    app.press("Esc")
    QTest.mouseRelease(app.pane.viewport(), LEFT, PLAIN, app.on_screen(20, 20))
    app.settle()
    assert app.document.clusters == (stretched,)


def test_find_clusters_covers_the_views_that_do_not_hang_and_proposals_keep_their_numbers(launch, site, tmp_path):
    save_study(tmp_path / "study")
    save_view(tmp_path / "study" / "old", "R", "CC", 9, StudyDate="20200101")
    app = launch(site, [tmp_path / "study"])
    app.press("1", "F")
    *views, prior = app.state.images.documents
    ranked = sorted((rank, proposal.score) for view in views for rank, proposal in view.proposals.items())
    assert [rank for rank, _ in ranked] == [1, 2, 3, 4] and all(view.proposals for view in views)
    assert ranked == sorted(ranked, key=lambda each: -each[1]) and not prior.proposals
    app.press("4")
    numbers, (proposal,) = [list(view.proposals) for view in views], views[2].proposals.values()
    pane = app.workspace.images.panes[2]
    app.click(pane, pane.to_screen.map(QPointF(*proposal.box.centre)).toPoint())
    assert app.document is views[2] and app.findings
    assert [list(view.proposals) for view in views] == [*numbers[:2], [], numbers[3]]


def test_a_folder_of_pictures_is_asked_about_once_and_an_earlier_answer_holds(launch, site, tmp_path):
    (folder := tmp_path / "folder").mkdir()
    for seed in range(3):
        cv2.imwrite(str(folder / f"{seed}.png"), speckled(seed=seed))
    earlier = launch(site, [folder / "2.png"])
    earlier.dialog.entry.setText("0.1")
    earlier.push("Use this")

    app = launch(site, [folder])
    app.dialog.entry.setText("0.07")
    app.dialog.acquisition.setCurrentText("Film")
    app.push("Use this")
    for _ in range(2):
        app.press("PgDown")
        app.draw_box(200, 200, 370, 380)
        assert not app.dialogs and app.document.cluster
    assert [document.image.spacing.x for document in app.state.images.documents] == [0.07, 0.07, 0.1]
    again = launch(site, [folder / "1.png"])
    assert not again.dialogs and (again.document.image.spacing.x, again.document.image.acquisition) == (0.07, "film")
