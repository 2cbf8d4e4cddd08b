import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from calcmap.core.api import Library
from calcmap.core.lexicon import Pathology
from calcmap.core.library.labels import Labels
from calcmap.core.teaching.generated import lesson_of_cases
from calcmap.core.teaching.lesson import Lesson
from calcmap.core.teaching.stages import Stage
from calcmap.viewer.teaching.handout import Handout
from calcmap.viewer.teaching.presenter import Presenter
from calcmap.viewer.teaching.quiz import QuizWindow
from support.driver import texts_in
from support.images import FILM_CLUSTER, labelled_film, save_dicom


@pytest.fixture
def author(launch, site, tmp_path):
    """Has written a lesson of two steps: a whole film with accepted terms, and a library's case."""
    film = save_dicom(
        tmp_path / "Lovelace.dcm",
        4095 - labelled_film(),
        ImagerPixelSpacing=[0.1, 0.1],
        PhotometricInterpretation="MONOCHROME1",
        ImageLaterality="R",
    )
    app = launch(site, [film])
    app.draw_box(*FILM_CLUSTER)
    app.state.marking.toggle_term("amorphous", suggested=False)
    app.drag(app.pane, [QPoint(200, 200), QPoint(170, 220)])
    app.press("Z", "Right", "Ctrl+K")
    QTest.keyClicks(app.window.lesson.title, "<b>Amorphous</b>")
    QTest.keyClicks(app.window.lesson.notes, "It proved <i>malignant</i>")
    app.menu("Reveal up to", "Image")
    app.state.open_case(1)
    app.settle()
    app.press("Ctrl+K")
    return app


def test_steps_are_reordered_undone_and_saved_as_the_author_goes(author):
    def saved():
        author.settle()
        return [step.title for step in Lesson(author.window.host.authoring.lesson.store).outline.steps]

    orders = [saved()]
    for name in ("↑", "Delete", "Undo", "Undo"):
        author.push(name, within=author.window.lesson)
        orders.append(saved())
    first = "<b>Amorphous</b>"
    assert orders == [[first, ""], ["", first], [first], ["", first], [first, ""]]


def test_author_export_open_elsewhere_present_and_take_the_quiz(author, launch, site, tmp_path, monkeypatch):
    step = author.window.host.authoring.outline.steps[0]
    author.menu("Export it for students…")
    assert author.dialog.model.index(0).data().startswith(f"Step 1: {step.title}")
    author.push("Export")
    author.name_file(tmp_path / "class")
    content = (tmp_path / "class.calclesson").read_bytes()
    assert not [
        secret
        for secret in (b"Lovelace", b"MRN-774411", b"19511210", b"20240305", str(tmp_path).encode())
        if secret in content
    ]

    monkeypatch.setenv("CALCMAP_HOME", str(tmp_path / "a student’s machine"))
    student = launch(Library.create(tmp_path / "empty"), [tmp_path / "class.calclesson"])
    shutil.rmtree(site.folder)
    student.push("Go through it")
    show = student.satellite(Presenter)
    document = show.document
    assert "<b>Amorphous</b>" in texts_in(show.window) and show.findings.to_json() == step.findings.to_json()
    assert (document.window, document.centre, document.shown.turn.flip_x) == (
        step.panes[0].window,
        step.panes[0].centre,
        True,
    )
    assert (
        show.state.searching.selected is show.findings.neighbours[1]
        and show.workspace.map.compare.pair.sides[1].picture
    )
    assert not document.shown.frame.render()[740:830, 960:].any()  # where the name was
    show.click(show.map, show.map.tile(show.findings.neighbours[4]).center().toPoint())
    assert show.state.searching.selected is show.findings.neighbours[4]
    show.press(*["Right"] * 5)
    assert (show.window.number, show.state.display.look.stage) == (1, Stage.PATHOLOGY)
    show.press("Esc")

    student.drop(tmp_path / "class.calclesson")
    student.push("Take it as a quiz")
    student.dialog.entry.setText("Sam")
    student.push("OK")
    quiz = student.satellite(QuizWindow)
    for _ in range(2):
        key, whole = quiz.window.quiz.next_step().key, quiz.document.image.rows > 1000
        assert not quiz.document.clusters and quiz.findings is None
        if whole:
            quiz.drag(quiz.pane, [quiz.on_screen(*FILM_CLUSTER[:2]), quiz.on_screen(*FILM_CLUSTER[2:])])
        answers = key.morphology[0], next(iter(key.distribution), "none"), "4" if True in key.biopsy else "2"
        for box, answer in zip(
            (quiz.window.morphology, quiz.window.distribution, quiz.window.assessment), answers, strict=True
        ):
            box.setCurrentIndex(box.findData(answer))
        quiz.push("Check my answer")
        assert (
            "✗" not in quiz.window.said.text()
            and ("You found it" in quiz.window.said.text()) == whole
            and quiz.findings
        )
        quiz.push("Next case")
    assert quiz.dialog.report.to_json()["students"]["Sam"]["biopsy"]["value"] == 1


def test_while_the_pathology_is_hidden_no_pixel_or_word_depends_on_it(app, site):
    lesson = lesson_of_cases("Unknown", site, [1])
    (step,), seen = lesson.outline.steps, []
    for outcome, grade in ((Pathology.BENIGN, "2"), (Pathology.MALIGNANT, "5")):

        def told(labels, outcome=outcome, grade=grade):
            return Labels(**vars(labels) | {"pathology": outcome, "assessment": grade, "histology": outcome.value})

        neighbours = tuple(
            replace(n, case=replace(n.case, labels=told(n.case.labels), case_id=outcome.value))
            for n in step.findings.neighbours
        )
        findings = replace(
            step.findings, neighbours=neighbours, malignancy=replace(step.findings.malignancy, malignant=int(grade))
        )
        changed = replace(
            step,
            title=outcome.value,
            notes=outcome.value,
            findings=findings,
            key=replace(step.key, recorded=told(step.key.recorded)),
        )
        lesson.save(replace(lesson.outline, steps=(changed,)))
        Presenter(lesson, app.window).show()
        show, stages = app.satellite(Presenter), []
        for _ in Stage:
            show.let_the_map_rest()
            ranked = show.workspace.findings.ranked
            stages.append(
                (
                    show.greys(show.window),
                    texts_in(show.window) + "".join(ranked.item(n).toolTip() for n in range(ranked.count())),
                )
            )
            show.press("Right")
        seen.append(stages)
        show.press("Esc")
    assert [np.array_equal(a[0], b[0]) and a[1] == b[1] for a, b in zip(*seen, strict=True)] == [
        True,
        True,
        True,
        True,
        False,
    ]
    assert "pleomorphic" not in seen[0][Stage.CALCIFICATIONS][1] and "amorphous" not in seen[0][Stage.CALCIFICATIONS][1]


@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs Poppler")
def test_the_hand_out_and_a_pane_as_png(author, tmp_path):
    author.menu("Export it as PDF…")
    author.name_file(tmp_path / "handout")
    author.qtbot.waitUntil(
        lambda: not author.window.findChildren(Handout) and (tmp_path / "handout.pdf").exists(), timeout=30_000
    )
    text = subprocess.run(
        ["pdftotext", tmp_path / "handout.pdf", "-"], capture_output=True, text=True, check=True
    ).stdout
    assert text.count("\f") == 2 and "It proved <i>malignant</i>" in text and "Lovelace" not in text

    author.menu("Reveal up to", "Pathology")
    author.menu("Save a picture of", "The map")
    author.name_file(tmp_path / "slide")
    assert int.from_bytes((tmp_path / "slide.png").read_bytes()[16:20]) == 3 * author.map.width()


def test_look_alikes_the_lexicon_and_the_explanation(marked):
    marked.press("Ctrl+I")
    assert "Area of the hull" in texts_in(marked.dialog) and "of the malignant patients" in texts_in(marked.dialog)
    marked.push("Close")
    marked.menu("The lexicon, with typical cases…")
    assert "hazy" in marked.dialog.definition.text() and marked.dialog.gallery.cases
    marked.push("Close")
    marked.menu("Look-alikes with opposite outcomes…")
    marked.push("Make a lesson")
    assert marked.window.lesson.steps.count() == 24
    marked.menu("A quiz from this library…")
    marked.dialog.count.setValue(3)
    marked.push("Start")
    marked.dialog.entry.setText("Sam")
    marked.push("OK")
    assert "2 more to come" in texts_in(marked.satellite(QuizWindow).window)


def test_editing_a_lesson_that_was_offered_earlier_keeps_the_steps_added_since(author):
    author.menu("Lessons on this machine", "My lesson")
    author.menu("Add this view to the lesson")
    assert len(author.window.host.authoring.outline.steps) == 3
    author.push("Edit")
    assert len(author.window.host.authoring.outline.steps) == 3


def test_a_view_is_not_added_before_its_findings_are_in(app):
    app.draw_box(200, 200, 370, 380, settle=False)
    app.window.menus["Add this view to the lesson"].trigger()
    app.settle()
    assert "Wait until" in app.state.notices.text and not app.window.host.authoring.outline.steps


def test_a_double_click_presents_from_that_step(author):
    steps = author.window.lesson.steps
    first = steps.visualItemRect(steps.item(0)).center()
    second = steps.visualItemRect(steps.item(1)).center()
    for point in (first, second):
        author.click(steps.viewport(), point)
    author.double_click(steps.viewport(), second)
    assert author.satellite(Presenter).window.number == 1


def test_quitting_asks_while_a_pdf_is_being_made(author, tmp_path):
    Handout(author.window, author.state, author.window.host.authoring.lesson, tmp_path / "lesson.pdf")
    assert not author.window.close() and "still being written" in texts_in(author.dialog)
    author.push("Cancel")
    author.qtbot.waitUntil((tmp_path / "lesson.pdf").exists, timeout=30_000)
