"""Seeded random use of the real window, seldom waiting for it. CALCMAP_STRESS multiplies the actions."""

import os

import numpy as np
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QApplication

from calcmap.core.api import Library, Query, search
from calcmap.viewer.actions.paths import open_paths
from calcmap.viewer.widgets.satellite import Satellite
from support.driver import LEFT, MIDDLE, RIGHT
from support.images import save_dicom, save_study, speckled

ACTIONS = 2_000 * int(os.environ.get("CALCMAP_STRESS", "1"))
LEFT_OUT = (
    "Quit",
    "Full screen",
    "How good is this library?",
    "Similarity measure",
    "Term model",
    "Lessons on this machine",
    "Switch to",
)


def test_thousands_of_actions(launch, site, tmp_path, home):
    save_study(tmp_path / "study")
    (tmp_path / "bad.dcm").write_bytes(b"rubbish")
    tomosynthesis = save_dicom(tmp_path / "tomo", np.stack([speckled(seed=n) for n in range(3)]), PatientID="other")
    sources = [
        tmp_path / "study",
        tomosynthesis,
        tmp_path / "bad.dcm",
        site.folder,
        site.folder,
        Library.create(tmp_path / "empty").folder,
    ]
    app, rng, checked = launch(site, [tmp_path / "study"]), np.random.default_rng(0), 0

    def pick(items):
        return items[rng.integers(len(items))]

    def somewhere(widget, margin=0.0):
        return QPoint(*(rng.uniform(margin, 1 - margin, 2) * (widget.width(), widget.height())).astype(int).tolist())

    def act():
        action = pick([each for each in app.window.menus if each.isEnabled() and each.text() not in LEFT_OUT])
        if action.menu():
            action.menu().aboutToShow.emit()
            action = pick(action.menu().actions())
        action.trigger()

    def use_the_mouse():
        widget = pick(
            [
                *app.workspace.images.panes[:2],
                app.workspace.map.maps.currentWidget(),
                *app.workspace.map.compare.pair.halves,
            ]
        )
        if widget.isVisible():
            app.drag(
                widget,
                [somewhere(widget) for _ in range(pick([1, 1, 2, 4]))],
                pick([LEFT, LEFT, RIGHT, MIDDLE]),
                settle=False,
            )
            app.wheel(widget, somewhere(widget), pick([-1, 1]), settle=False)

    def draw():
        if app.document and app.document.shown:
            app.draw_box(*rng.integers(150, 250, 2), *rng.integers(330, 420, 2), settle=False)

    def open_something():
        open_paths(app.window.host, [pick(sources)])

    for number in range(ACTIONS):
        pick([act] * 10 + [use_the_mouse] * 5 + [draw] * 3 + [open_something] * 2)()
        QApplication.processEvents()
        for child in (*app.dialogs, *app.window.findChildren(Satellite)):
            child.close()
        if number % 10 == 9:
            app.settle()
        searching = app.state.searching
        if searching.findings and not searching.stale and number % 5 == 4:
            views = [(document.image, cluster) for document, cluster in app.state.marking.linked(app.document)]
            expected = search(Query.of(views), app.state.libraries.library, searching.options, draw_map=False)
            assert [n.case.id for n in searching.findings.neighbours] == [n.case.id for n in expected.neighbours]
            checked += 1
        if number % 500 == 499:  # closing while work is running
            draw()
            open_something()
            app.close()
            app = launch(site, [tmp_path / "study"])
    assert checked > ACTIONS / 100
    assert not (home / "faults.log").exists(), (home / "faults.log").read_text()


def test_an_unexpected_error_keeps_the_work_and_logs_no_patient_details(marked, home, monkeypatch, caplog):
    clusters = marked.document.clusters
    monkeypatch.setattr("calcmap.viewer.state.marks.survey", lambda *_: {}["Lovelace^Augusta"])
    marked.press("F")
    assert "unexpected KeyError" in marked.window.notice.text.text() and marked.document.clusters == clusters
    assert "KeyError" in (log := (home / "faults.log").read_text()) and "Lovelace" not in log and os.sep not in log
    caplog.clear()
