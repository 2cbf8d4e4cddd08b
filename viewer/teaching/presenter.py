"""A lesson before a class: large type, one key forward and one back."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QCloseEvent, QColor, QCursor, QPixmap
from PySide6.QtWidgets import QApplication, QWidget

from calcmap.core.errors import CalcMapError
from calcmap.core.search.wording import recorded_text
from calcmap.core.teaching.lesson import Lesson
from calcmap.core.teaching.stages import Stage
from calcmap.core.teaching.steps import Step
from calcmap.viewer.teaching.stage import LessonWindow
from calcmap.viewer.widgets.basics import boxed, button, column, label, narrowable, row, scrolled
from calcmap.viewer.widgets.painting import painting, use_pen

_RING = 64


class Presenter(LessonWindow):
    def __init__(self, lesson: Lesson, parent: QWidget | None = None, start: int = 0) -> None:
        if not lesson.outline.steps:
            raise CalcMapError("The lesson has no steps yet.")
        super().__init__(parent, lesson)
        self._steps, self.number, self._pointing = lesson.outline.steps, 0, False
        self.title, self.notes = narrowable(label(role="title")), label(wrap=True)
        self.place, self.recorded = label(role="dim"), narrowable(label(role="caution"))
        self.onward = button("", self.forward, "primary")
        self.notes.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.notes.setStyleSheet("font-size: 15pt")
        self.workspace.setStyleSheet("font-size: 11pt")
        notes = scrolled(self.notes)
        notes.setFixedHeight(78)
        pointer = button("Pointer (P)", self._toggle_pointer)
        controls = row(
            narrowable(label(lesson.outline.notice, "dim")),
            button("◂ Back", self.back),
            self.onward,
            pointer,
            button("Close (Esc)", self.close),
        )
        controls.setStretch(0, 1)
        heading = boxed(row(self.title, self.place, margin=8, grow=self.title))
        self.fill(
            column(
                heading,
                self.workspace,
                column(self.recorded, notes, controls, margin=8, gap=3),
                gap=0,
                grow=self.workspace,
            )
        )
        self.on_key("Right; Down; PgDown; Return", self.forward)  # a clicker sends one of these
        self.on_key("Left; Up; PgUp; Backspace", self.back)
        self.on_key("Shift+Right", lambda: self.go_to(self.number + 1))
        self.on_key("Space", lambda: self.go_to(self.number, self.state.display.look.stage))
        self.on_key("P", self._toggle_pointer)
        self.on_key("F11; F5", lambda: self.showNormal() if self.isFullScreen() else self.showFullScreen())
        self.on_key("Esc", self.close)
        self.onward.setFocus()  # otherwise the focus goes to the first widget that is shown
        self.go_to(start)

    @property
    def step(self) -> Step:
        return self._steps[self.number]

    def _stages(self) -> list[Stage]:
        """From the step's own on, passing over those that would reveal nothing."""
        empty = {
            Stage.CALCIFICATIONS: self.step.cluster is None,
            Stage.TERMS: self.step.findings is None,
            Stage.NEIGHBOURS: self.step.findings is None,
        }
        return [
            stage for stage in Stage if stage >= self.step.stage and (stage == self.step.stage or not empty.get(stage))
        ]

    def go_to(self, number: int, stage: Stage | None = None) -> None:
        if 0 <= number < len(self._steps):
            self.number = number
            ahead = [self._steps[near] for near in (number + 1, number - 1, number + 2) if 0 <= near < len(self._steps)]
            self.show_step(self.step, self.step.stage if stage is None else stage, self._refresh, ahead)

    def forward(self) -> None:
        if not (self.shown and self.shown.step is self.step):
            return  # a double press must not reveal a case that is not yet on screen
        later = [stage for stage in self._stages() if stage > self.state.display.look.stage]
        self._reveal(later[0]) if later else self.go_to(self.number + 1)

    def back(self) -> None:
        earlier = [stage for stage in self._stages() if stage < self.state.display.look.stage]
        self._reveal(earlier[-1]) if earlier else self.go_to(self.number - 1, Stage.PATHOLOGY)

    def _reveal(self, stage: Stage) -> None:
        self.state.display.set(stage=stage)
        self._refresh()

    def _refresh(self) -> None:
        step, stage = self.step, self.state.display.look.stage
        whole, later = stage is Stage.PATHOLOGY, [each for each in self._stages() if each > stage]
        self.title.setText(step.title if whole and step.title else f"Case {self.number + 1}")
        self.notes.setText(step.notes if whole else step.prompt)
        self.recorded.setText(recorded_text(step.key.recorded, stage >= Stage.TERMS, whole))
        self.place.setText(f"{self.number + 1} of {len(self._steps)}")
        self.onward.setText(f"Reveal the {later[0].name.lower()} ▸" if later else "Next ▸")
        self.onward.setEnabled(bool(later) or self.number + 1 < len(self._steps))

    def _toggle_pointer(self) -> None:
        self._pointing = not self._pointing
        if not self._pointing:
            QApplication.restoreOverrideCursor()
            return
        ring, centre = QPixmap(_RING, _RING), QPointF(_RING, _RING) / 2
        ring.fill(Qt.GlobalColor.transparent)
        with painting(ring) as painter:
            use_pen(painter, QColor(255, 220, 60, 220), 4)
            painter.drawEllipse(centre, _RING / 2 - 3, _RING / 2 - 3)
        QApplication.setOverrideCursor(QCursor(ring))

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._pointing:
            self._toggle_pointer()
        super().closeEvent(event)
