"""A student's window: an unknown, a description, and then the answer among its neighbours."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QComboBox, QWidget

from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.breast import WHOLE_IMAGE_FROM_MM
from calcmap.core.lexicon import TERMS, Axis, spoken
from calcmap.core.search.wording import recorded_text
from calcmap.core.teaching.grades import ASSESSMENTS, Answer, feedback
from calcmap.core.teaching.quiz import Quiz
from calcmap.core.teaching.results import results_of, save_results, summarise
from calcmap.core.teaching.stages import Stage
from calcmap.core.teaching.steps import Step
from calcmap.viewer.dialogs.base import choose_destination
from calcmap.viewer.dialogs.report import ReportDialog
from calcmap.viewer.state.display import Tool
from calcmap.viewer.teaching.stage import LessonWindow
from calcmap.viewer.widgets.basics import button, choice, column, label, narrowable, row, scrolled, set_choices

_DESCRIBE = "Describe and assess these calcifications."


class QuizWindow(LessonWindow):
    def __init__(self, parent: QWidget | None, quiz: Quiz) -> None:
        super().__init__(parent, quiz.lesson)
        self.quiz = quiz
        self._step: Step | None = None  # while it waits for an answer
        self.heading, self.said = label(role="strong"), label(wrap=True)
        self.said.setStyleSheet("font-size: 12pt")
        self.morphology, self.distribution, self.assessment = (choice() for _ in range(3))
        self.onward = button("", self._go_on, "primary")
        said = scrolled(self.said)
        said.setFixedHeight(110)
        answers = row(self.morphology, self.distribution, self.assessment, self.onward)
        for box in (self.morphology, self.distribution, self.assessment):
            answers.setStretchFactor(box, 1)
        notice = narrowable(label(quiz.lesson.outline.notice, "dim"))
        saving = button(
            "Save results as CSV…",
            lambda: choose_destination(self, "Save results", "results.csv", "CSV (*.csv)", self._save),
        )
        top = row(
            self.heading,
            notice,
            button("My results", self._summarise),
            saving,
            button("Stop for now", self.close),
            margin=8,
            gap=10,
            grow=notice,
        )
        self.fill(column(top, self.workspace, column(said, answers, margin=8), gap=0, grow=self.workspace))
        self.on_key("Return", self.onward.click)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # a click beside the answers gives the keys back
        self.on_key("Space", self.state.viewport.reset)
        self._ask_next()
        self.show()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in one of the answers, where no shortcut fires, sends them as in any form."""
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not event.isAutoRepeat():
            self.onward.click()

    def _go_on(self) -> None:
        self._check(self._step) if self._step else self._ask_next()

    def _ask_next(self) -> None:
        self.onward.setEnabled(False)
        self.state.worker.submit("question", lambda _: self.quiz.next_step(), self._pose)

    def _pose(self, step: Step | None) -> None:
        if step is None:
            self.heading.setText("Finished")
            self.said.setText("You have met every case. Save your results if your teacher asks for them.")
            self._summarise()
            return
        # Nothing that the author drew or zoomed to may point at the lesion.
        bare = replace(step.panes[step.active], clusters=(), centre=None, rulers=())
        self.show_step(Step((bare,)), Stage.CALCIFICATIONS, lambda: self._await_answer(step))

    @property
    def _is_whole_image(self) -> bool:
        image = self.state.images.documents[0].image
        return (
            image.spacing is not None
            and max(image.rows * image.spacing.y, image.columns * image.spacing.x) >= WHOLE_IMAGE_FROM_MM
        )

    def _await_answer(self, step: Step) -> None:
        self._step, record, finding = step, self.quiz.record, self._is_whole_image and step.cluster is not None
        self.state.marking.locked = not finding
        self.state.display.set(tool=Tool.BOX if finding else Tool.WINDOW, outlines=False)
        self.heading.setText(f"Case {len(record.attempts) + 1}, with {len(record.waiting) - 1} more to come")
        task = "Drag a box round the cluster, then describe and assess it." if finding else _DESCRIBE
        self.said.setText(f"{step.prompt}\n{task}".strip())
        for box, axis in ((self.morphology, Axis.MORPHOLOGY), (self.distribution, Axis.DISTRIBUTION)):
            _offer(box, axis.capitalize(), [(spoken(term), term) for term in self._terms(axis)])
        self.distribution.addItem("none applies", "none")
        _offer(
            self.assessment,
            "Assessment",
            [(f"BI-RADS {category}: {words}", category) for category, words in ASSESSMENTS.items()],
        )
        self.onward.setText("Check my answer")
        self.onward.setEnabled(True)

    def _terms(self, axis: Axis) -> list[str]:
        """The lexicon, and any site's own terms of the whole lesson, so that the list gives no case away."""
        own = (term for step in self.lesson.outline.steps for term in getattr(step.key, axis))
        return [
            t
            for t in dict.fromkeys([*(t.name for t in TERMS.values() if t.axis is axis), *sorted(own)])
            if t != "pleomorphic"
        ]

    def _check(self, step: Step) -> None:
        boxes = (self.morphology, self.distribution, self.assessment)
        if not all(box.currentData() for box in boxes):
            self.state.notices.tell("Choose a morphology, a distribution and an assessment first.")
            return
        document = self.state.images.documents[0]
        morphology, distribution, assessment = (box.currentData() for box in boxes)
        answer = Answer(morphology, distribution, assessment, document.cluster.region.box if document.cluster else None)
        try:
            attempt = self.quiz.answer(step, answer, document.image.simulated, self._is_whole_image)
        except CalcMapError as error:
            self.state.notices.failure(error)
            return
        self._step, self.state.marking.locked = None, True
        self.state.marking.abandon()
        self.state.notices.clear()
        self.state.display.set(tool=Tool.WINDOW)
        for box in boxes:
            box.setEnabled(False)
        told = feedback(answer, step.key, attempt.grade)
        self.said.setText("\n".join(filter(None, (told, recorded_text(step.key.recorded), step.notes))))
        self.onward.setText("Next case ▸")
        self.show_step(step, Stage.PATHOLOGY, lambda: None)

    def _summarise(self) -> None:
        results = results_of(self.quiz.record)
        ReportDialog(self, self.state.worker, "My results", lambda _: summarise(results))

    def _save(self, path: Path) -> None:
        results = results_of(self.quiz.record)
        self.state.save(path, lambda _: save_results(path, results))


def _offer(box: QComboBox, name: str, items: Sequence[tuple[str, str]]) -> None:
    set_choices(box, [(f"{name}…", ""), *items])
    box.setMaxVisibleItems(20)
    box.setEnabled(True)
