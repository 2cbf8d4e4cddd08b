import threading

import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtTest import QTest

from calcmap.core.api import Library, import_table
from calcmap.core.lexicon import Pathology
from calcmap.core.library.table import CasesTable
from calcmap.viewer.libraries.destination import Destination
from support import archive
from support.cases import rows_from_anywhere, write_rows
from support.driver import LEFT, RIGHT, texts_in
from support.images import save_view


def test_get_cbis_in_a_few_clicks(marked, monkeypatch):
    with archive.serving(archive.tables(6)) as (server, requests):
        monkeypatch.setenv("CALCMAP_CBIS_MIRROR", server.series)
        marked.menu("Get real cases…")
        marked.push("Get CBIS-DDSM")
        assert "CC BY 3.0" in texts_in(marked.dialog) and not requests
        marked.push("Agree and download")
    assert (
        "CBIS-DDSM, 12 views of 6 patients" in marked.window.library_name.text()
        and len(marked.findings.neighbours) == 6
    )


def test_a_table_with_headings_of_its_own(app, cases_table, tmp_path):
    names = {"image": "Datei", "patient_id": "Patientin", "pathology": "Befund"}
    rows = [
        {names.get(key, key): value for key, value in row.items()} | {"Name": "Lovelace"}
        for row in rows_from_anywhere(cases_table)[:4]
    ]
    rows[3]["Befund"] = "vielleicht"
    app.menu("Import a cases table…")
    app.name_file(write_rows(tmp_path / "Fälle.csv", rows))
    app.push("Import")
    assert "which column names the image" in texts_in(app.dialog)
    for meaning, heading in names.items():
        app.dialog.meanings[heading.lower()].setCurrentText(meaning)
    app.dialog.destination.which.setCurrentIndex(1)
    app.push("Import")
    library = app.state.libraries.library
    assert "3 added, 1 refused" in texts_in(app.dialog) and library.snapshot().index.examples.patient_count == 2
    assert library.snapshot().name == "Fälle" and b"Lovelace" not in library.file.read_bytes()


def test_add_edit_and_delete_a_case(marked, site):
    marked.click(marked.workspace.findings.morphology.rows[0].accept)
    marked.press("Ctrl+D")
    QTest.keyClicks(marked.dialog.case_id, "mine")
    marked.push("Add")
    case = site.find("mine")
    assert (
        case.labels.suggested == case.labels.morphology != ()
        and case.labels.view == "CC"
        and b"MRN-774411" not in site.file.read_bytes()
    )
    assert marked.findings.own_patient_left_out and case.id not in [n.case.id for n in marked.findings.neighbours]

    marked.press("A")
    QTest.keyClicks(marked.workspace.map.atlas_controls.search, "mine")
    marked.settle()
    marked.menu("Edit the chosen case…")
    marked.dialog.labels.fields["pathology"].setCurrentText("malignant")
    marked.push("Save")
    assert site.find("mine").labels.pathology is Pathology.MALIGNANT
    marked.menu("Delete the chosen cases…")
    marked.push("Delete")
    assert site.find("mine") is None and not marked.findings.own_patient_left_out


def test_the_atlas_lasso_export_and_drop(marked, tmp_path):
    marked.press("A")
    atlas, view = marked.state.atlas, marked.workspace.map.atlas
    assert "stress" in marked.workspace.map.status.text() and len(atlas.shown) == 144
    legend = marked.workspace.map.atlas_controls.legend
    marked.click(
        legend.viewport(), legend.visualItemRect(legend.findItems("benign", Qt.MatchFlag.MatchExactly)[0]).center()
    )
    to_screen = view.view.to_screen
    middle, bottom = view.width() // 2, view.height() - 1
    marked.drag(view, [QPoint(1, 1), QPoint(middle, 1), QPoint(middle, bottom), QPoint(0, bottom)], RIGHT)
    left = atlas.atlas.plane.places[:, 0] < to_screen.inverted()[0].map(QPointF(middle, 0)).x()
    assert atlas.chosen.tolist() == np.flatnonzero(left & (atlas.atlas.index.examples.malignant == 1)).tolist() != []
    names = tuple(case.case_id for case in marked.workspace.map.chosen.cases.cases)

    marked.menu("Export the cases chosen on the atlas…")
    assert marked.dialog.model.index(0).data().startswith(names[0]) and marked.dialog.model.index(0).data(
        Qt.ItemDataRole.DecorationRole
    )
    marked.push("Export")
    marked.name_file(tmp_path / "part")
    marked.drop(tmp_path / "part.calcmap")
    assert marked.state.libraries.snapshot.index.case_ids == names

    marked.double_click(view, view.view.to_screen.map(QPointF(*atlas.atlas.plane.places[0].tolist())).toPoint())
    assert marked.document.case.case_id == names[0]


def test_create_rename_and_switch(app):
    for action, name, verb in (("New library…", "One", "OK"), ("Rename the library…", "R&D <b>", "OK")):
        app.menu(action)
        app.dialog.entry.setText(name)
        app.push(verb)
    assert "R&D <b>, 0 views" in app.window.library_name.text()
    app.menu("Switch to", "site")
    assert len(app.state.libraries.snapshot.index) == 144


def test_no_single_key_is_a_shortcut_while_a_field_has_the_focus(marked):
    area, patient = marked.workspace.map, marked.document
    marked.push("Refine")
    for field in (area.top, area.refine.term, area.atlas_controls.search, area.atlas_controls.colour):
        marked.state.display.set(atlas=field.parent() is area.atlas_controls)
        field.setFocus()
        look = marked.state.display.look
        for key in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Delete, Qt.Key.Key_H):
            QTest.keyClick(marked.window.windowHandle(), key)
            marked.settle()
        assert marked.document is patient and patient.cluster and marked.state.display.look == look
    QTest.keyClick(marked.window.windowHandle(), Qt.Key.Key_Escape)
    marked.press("A")
    area.top.setFocus()
    QTest.mouseClick(marked.window.windowHandle(), LEFT, pos=area.status.mapTo(marked.window, QPoint(2, 2)))
    marked.press("Return")
    assert marked.document.case


def test_a_case_goes_into_a_new_library_while_the_search_goes_on(marked, launch, site, tmp_path):
    before = marked.findings
    marked.press("Ctrl+D")
    marked.dialog.destination.which.setCurrentIndex(1)
    marked.push("Add")
    assert marked.findings is before and "“My cases”: 1 added" in marked.state.notices.text

    later = launch(site, [save_view(tmp_path / "next.dcm", "L", "CC", seed=1, PatientID="next")])
    later.draw_box(200, 200, 370, 380)
    later.press("Ctrl+D")
    later.push("Add")
    assert len(site.snapshot().index) == 144 and len(later.findings.neighbours) == 30
    later.push("Search “My cases”")
    assert "My cases, 2 views of 2 patients" in later.window.library_name.text()
    assert len(later.findings.neighbours) == 1 and not later.window.switch.isVisible()


@pytest.mark.parametrize("into_new", [False, True])
def test_a_cancelled_import_shows_the_cases_that_went_in(launch, cases_table, tmp_path, into_new):
    app, cancelled = launch(Library.create(tmp_path / "empty")), threading.Event()
    cases = CasesTable.read(write_rows(tmp_path / "cases.csv", rows_from_anywhere(cases_table)[:8]))

    def work(library, progress):
        def stopping(activity, done, total):
            progress("Waiting" if done == 5 else activity, done, total)
            if done == 5:
                cancelled.wait(60)

        return import_table(cases, library.folder, progress=stopping)

    destination = Destination(app.state, "New")
    destination.which.setCurrentIndex(into_new)
    destination.fill(app.window, "Importing", work)
    app.qtbot.waitUntil(lambda: any(task.activity == "Waiting" for task in app.state.worker.tasks), timeout=60_000)
    app.window.progress.cancel.click()
    app.qtbot.waitUntil(lambda: not app.state.worker.is_working_on("refresh"))
    cancelled.set()
    app.settle()
    assert f"{'New' if into_new else 'empty'}, 5 views" in app.window.library_name.text()


def test_drafts_are_searched_once_they_are_confirmed(launch, site):
    with site.changing() as tables:
        for case in (1, 2):
            tables.update("cases", {"draft": True}, id=case)
    app = launch(site)
    assert len(app.state.libraries.snapshot.index) == 142
    app.menu("Confirm the drafts…")
    app.push("Confirm")
    assert len(app.state.libraries.snapshot.index) == 144
    app.menu("Confirm the drafts…")
    assert "no drafts" in app.state.notices.text
