"""From an opened mammogram to similar cases, with the mouse."""

import itertools
import math
import shutil
import subprocess

import cv2
import numpy as np
import pytest
from PySide6.QtCore import QEvent, QPoint, QRectF
from PySide6.QtGui import QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip
from scipy.stats import spearmanr

from calcmap.core.api import Acquisition, Box, Library, Query, search
from calcmap.core.library.labels import Labels
from calcmap.core.simulation import LIBRARY_SIZE
from calcmap.core.teaching.shipped import shipped_titles
from calcmap.viewer.teaching.presenter import Presenter
from support.data import DATA, needs_data
from support.driver import texts_in
from support.images import speckled


@needs_data
def test_a_real_mammogram_against_real_cases(launch, cbis):
    app = launch(cbis, [DATA / "inbreast" / "images" / "20587054.png"])
    QTest.keyClicks(app.dialog.entry, "0.1138")
    app.push("Use this")
    app.press("B")
    app.wheel(app.pane, app.on_screen(1290, 767), 8)
    app.drag(app.pane, [app.on_screen(1250, 727), app.on_screen(1335, 807)])

    assert app.document.cluster.region.box.overlap(Box(1250, 727, 1335, 807)) > 0.95
    assert len(app.document.cluster.calcifications) >= 15 and len(app.findings.neighbours) == 30
    assert app.findings.to_json() == search(Query.of([(app.document.image, app.document.cluster)]), cbis).to_json()
    assert app.workspace.findings.morphology.rows[0].term.term == "pleomorphic"
    assert "whether this image is film, digital" in texts_in(app.workspace.findings)
    app.state.images.correct([app.document], acquisition=Acquisition.DIGITAL)
    app.settle()
    assert "other patients with digital images" in texts_in(app.workspace.findings)
    app.state.images.correct([app.document], acquisition=Acquisition.FILM)
    app.settle()
    app.let_the_map_rest()
    assert f"{app.findings.malignancy.malignant} of 10" in texts_in(app.workspace.findings)
    x0, y0, x1, y1 = app.map.tile(app.findings.neighbours[7]).toRect().getCoords()
    assert app.greys(app.map)[y0 + 2 : y1 - 2, x0 + 2 : x1 - 2].max() > 100


def test_the_first_start_ends_on_the_sample_and_the_next_on_the_start_screen(launch, tmp_path):
    app = launch()
    assert app.document.image.simulated and len(app.findings.neighbours) == 30
    assert len(app.state.libraries.snapshot.index) == 2 * LIBRARY_SIZE
    assert (
        "nearest simulated patients" in texts_in(app.window)
        and "Simulated case" in app.workspace.map.compare.facts.text()
    )
    assert app.findings.neighbours[0].case.labels.proof == "simulated"
    app.window.close()

    again = launch()
    assert again.window.start.isVisible() and again.window.minimumSizeHint().width() < 1000
    for title in shipped_titles():
        again.push(title)
        again.push("Go through it")
        lesson = again.satellite(Presenter)
        lesson.press(*["Shift+Right"] * 4)
        assert lesson.window.number == 4 and "No radiologist has reviewed" in texts_in(lesson.window)
        lesson.press("Esc")
    cv2.imwrite(str(tmp_path / "real.png"), speckled())
    again.drop(tmp_path / "real.png")
    QTest.keyClicks(again.dialog.entry, "0.07")
    again.push("Use this")
    again.draw_box(200, 200, 370, 380)
    assert "were malignant" not in texts_in(again.window) and "Get real cases" in texts_in(again.window)


@pytest.mark.parametrize("top", [5, 30, 200])
def test_as_drawn_no_thumbnail_is_hidden_and_more_alike_is_nearer(marked, top):
    marked.workspace.map.top.setValue(top)
    marked.settle()
    marked.let_the_map_rest()
    query, tiles = marked.map.tile(None), [marked.map.tile(n) for n in marked.findings.neighbours]
    assert len(tiles) == min(top, 72) and all(QRectF(marked.map.rect()).contains(tile) for tile in tiles)
    assert not any(a.intersects(b) for a, b in itertools.combinations([query, *tiles], 2))
    radii = [math.dist(tile.center().toTuple(), query.center().toTuple()) for tile in tiles]
    assert query.width() > 1.4 * tiles[0].width()
    assert spearmanr(np.round(radii, 3), range(len(radii))).statistic >= 0.9


def test_click_compares_double_click_searches_and_back_returns(marked):
    first, home = marked.findings, marked.document
    fourth = first.neighbours[3]
    marked.click(marked.map, marked.map.tile(fourth).center().toPoint())
    assert marked.workspace.findings.ranked.currentRow() == 3
    assert fourth.case.case_id in marked.workspace.map.compare.facts.text()
    assert all(side.picture for side in marked.workspace.map.compare.pair.sides)
    marked.press("V")
    assert marked.state.searching.selected_id == fourth.other_views[0]

    marked.double_click(marked.map, marked.map.tile(fourth).center().toPoint())
    assert marked.document.case.id == fourth.case.id and marked.findings.own_patient_left_out
    assert fourth.lesion not in [n.lesion for n in marked.findings.neighbours]
    marked.press("Backspace")
    assert marked.document is home and marked.findings.to_json() == first.to_json()


def test_a_users_text_stays_text_in_a_tooltip(marked, site):
    nearest = marked.findings.neighbours[0].case.id
    site.relabel(nearest, Labels(histology="<b>DCIS</b> & more"))
    marked.state.libraries.refresh()
    marked.settle()
    marked.let_the_map_rest()
    at = marked.map.tile(next(n for n in marked.findings.neighbours if n.case.id == nearest)).center().toPoint()
    QApplication.sendEvent(marked.map.viewport(), QHelpEvent(QEvent.Type.ToolTip, at, marked.map.mapToGlobal(at)))
    assert "&lt;b&gt;DCIS&lt;/b&gt; &amp; more" in QToolTip.text()
    QToolTip.hideText()


def test_findings_are_stale_at_once_and_never_shown_for_another_cluster(marked):
    before = marked.findings
    marked.click(marked.pane, marked.on_screen(17 / 0.07, 18 / 0.07), settle=False)
    assert marked.state.searching.stale and "Updating" in marked.workspace.map.status.text()
    marked.settle()
    assert not marked.state.searching.stale and marked.findings is not before

    marked.press("0")
    marked.draw_box(20, 20, 120, 120)
    assert marked.findings is None and "No calcification was found" in marked.state.searching.obstacle


def test_accepting_pleomorphic_asks_which_and_is_saved_as_a_suggestion(marked, site):
    for case in range(1, 145):
        site.relabel(case, Labels(morphology=("pleomorphic",)))
    marked.state.libraries.refresh()
    marked.settle()
    row = marked.workspace.findings.morphology.rows[0]
    marked.click(row.accept)
    marked.pick("coarse heterogeneous")
    assert [(t.term, t.suggested) for t in marked.document.cluster.terms] == [("coarse-heterogeneous", True)]
    marked.press("Ctrl+Shift+C")
    assert QApplication.clipboard().text().startswith("Left breast, CC view: 8 coarse heterogeneous calcifications")
    marked.click(row.accept)
    assert not marked.document.cluster.terms


def test_choosing_a_distribution_draws_the_extent_on_the_cluster(marked):
    terms, plain = marked.workspace.findings.distribution, marked.greys()
    marked.click(terms.rows[0], QPoint(10, 8))
    cluster = marked.document.cluster
    length = cluster.size_mm(marked.document.image.spacing)[0]
    assert terms.grounds.text().startswith(f"{len(cluster.calcifications)} over {length:.0f} ×")
    assert (marked.greys() != plain).any()
    marked.click(terms.rows[0], QPoint(10, 8))
    assert not terms.grounds.isVisible() and (marked.greys() == plain).all()


def test_a_term_lights_up_its_cases_and_refining_leaves_the_count(marked):
    row, count = marked.workspace.findings.morphology.rows[0], marked.findings.malignancy
    marked.let_the_map_rest()
    unlit = marked.greys(marked.map)
    marked.click(row, QPoint(10, 8))
    for neighbour in marked.findings.neighbours:
        x0, y0, x1, y1 = marked.map.tile(neighbour).toRect().getCoords()
        at = np.s_[y0:y1, x0:x1]
        assert (marked.greys(marked.map)[at].max() == unlit[at].max()) == (row.term.term in neighbour.case.labels.terms)

    first = marked.findings.neighbours[0]
    marked.push("Less like this")
    assert first.lesion not in [n.lesion for n in marked.findings.neighbours]
    assert marked.findings.malignancy == count and marked.workspace.map.refine.isVisible()
    marked.push("Clear")
    assert marked.findings.neighbours[0].lesion == first.lesion


def test_measures_can_be_chosen_and_compared(marked):
    marked.menu("Similarity measure", "DANN")
    assert "DANN" in marked.workspace.map.measure.text()
    marked.menu("Two measures side by side…")
    left, right = ([case.id for case in side.cases] for side in marked.dialog.lists)
    assert left == [n.case.id for n in marked.findings.neighbours[:10]] != right and len(right) == 10


def test_how_good_is_this_library(app, tmp_path):
    app.menu("How good is this library?")
    assert [table.key for table in app.dialog.report.tables][-2:] == ["relevance_models", "svr"]
    (tmp_path / "figures").mkdir()
    app.push("Save figures")
    app.name_file(tmp_path / "figures")
    assert {"roc.png", "calibration.png", "matching_rate.png"} < {f.name for f in (tmp_path / "figures").iterdir()}


@pytest.mark.parametrize("name", ["notes.dcm", "cut.png", "marks.json", "library.sqlite"])
def test_bad_input_is_named_and_the_open_work_stays(marked, tmp_path, name):
    (tmp_path / "bad").mkdir()
    (tmp_path / "bad" / name).write_bytes(
        cv2.imencode(".png", speckled())[1].tobytes()[:5000] if "png" in name else b"rubbish"
    )
    document, findings = marked.document, marked.findings
    marked.drop(tmp_path / "bad" / name)
    assert marked.window.notice.isVisible() and str(tmp_path / "bad") in marked.window.notice.text.text()
    assert marked.document is document and marked.findings is findings


def test_an_empty_library_says_so(marked, tmp_path):
    marked.drop(Library.create(tmp_path / "empty").folder)
    assert marked.findings is None and "the library is empty" in marked.state.searching.obstacle


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
@pytest.mark.parametrize("details", [False, True])
def test_the_pdf_names_the_patient_only_when_asked(marked, tmp_path, details):
    marked.press("Ctrl+P")
    marked.dialog.details.setChecked(details)
    marked.push("Save")
    marked.name_file(tmp_path / "page")
    text = subprocess.run(["pdftotext", tmp_path / "page.pdf", "-"], capture_output=True, text=True, check=True).stdout
    assert (
        text.count("\f") == 1
        and "10. " in text
        and marked.findings.neighbours[9].case.case_id not in text
        and "Suggested" in text
    )
    assert ("Lovelace" in text, "774411" in text) == (details, details)


def test_the_kind_of_image_can_be_said_beside_the_missing_figure(marked):
    marked.state.images.correct([marked.document], acquisition=None)
    marked.settle()
    outcomes = marked.workspace.findings.outcomes
    assert marked.findings.malignancy is None and not outcomes.count.isVisible()
    marked.push("Digital", outcomes)
    assert outcomes.count.text() == f"{marked.findings.malignancy.malignant} of 10" and not outcomes.kinds.isVisible()


def test_saying_whose_image_it_is_leaves_her_cases_out(marked):
    nearest = marked.findings.neighbours[0]
    marked.menu("Whose image is this…")
    marked.dialog.entry.setText(f"hospital-number-{int(nearest.case.case_id[:3])}")
    marked.push("OK")
    assert nearest.lesion not in [n.lesion for n in marked.findings.neighbours]
