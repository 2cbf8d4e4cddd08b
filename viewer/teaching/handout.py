"""A lesson as PDF: each step is shown in a window that nobody sees, and drawn onto a page."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QRectF, Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QWidget

from calcmap.core.search.wording import INTENDED_USE, recorded_text
from calcmap.core.teaching.lesson import Lesson
from calcmap.core.teaching.stages import Stage
from calcmap.core.teaching.steps import Step
from calcmap.viewer.export.findings import write_findings
from calcmap.viewer.export.pages import FAINT, Page, save_pdf, sharp_image
from calcmap.viewer.state import AppState
from calcmap.viewer.teaching.stage import LessonWindow
from calcmap.viewer.widgets.basics import column

_POLL_MS = 10


class Handout(LessonWindow):
    def __init__(self, parent: QWidget, owner: AppState, lesson: Lesson, path: Path) -> None:
        super().__init__(parent, lesson)
        self._owner, self._path, self._steps = owner, path, lesson.outline.steps
        self._pictures: list[list[QImage]] = []
        self.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self.fill(column(self.workspace))
        self.workspace.findings.setMaximumWidth(0)
        self.resize(1260, 760)
        self.show()
        self.state.worker.on_failure = self._fail
        owner.notices.tell(f"Making {path.name}…")
        self._next()

    def _next(self) -> None:
        if len(self._pictures) < len(self._steps):
            self.show_step(
                self._steps[len(self._pictures)], Stage.PATHOLOGY, lambda: self._when_still(self._photograph)
            )
            return
        pages = list(zip(self._steps, self._pictures, strict=True))
        lesson, credit = self.lesson.outline, self.lesson.store.fact("credit")

        def write(page: Page) -> None:
            for number, (step, pictures) in enumerate(pages, start=1):
                if number > 1:
                    page.turn()
                page.text(f"{lesson.title}, {number} of {len(pages)}", colour=FAINT)
                _write_step(page, step, pictures)
                page.footer(f"{lesson.notice} {credit} {INTENDED_USE}".strip())

        save_pdf(self._owner, self._path, lesson.title, write)
        self.close()

    def _when_still(self, then: Callable[[], None]) -> None:
        """Drawing asks for sharp pictures, so it is drawn until it asks for no more."""
        self.workspace.grab()
        then() if self.state.worker.idle else QTimer.singleShot(_POLL_MS, self, lambda: self._when_still(then))

    def _photograph(self) -> None:
        workspace = self.workspace
        parts = [
            workspace.images.hanging,
            *(() if workspace.images_only else (workspace.map.maps, workspace.map.compare.pair)),
        ]
        self._pictures.append([sharp_image(part, 2) for part in parts])
        QTimer.singleShot(0, self, self._next)

    def _fail(self, error: BaseException) -> None:
        self._owner.notices.failure(error)
        self.close()


def _write_step(page: Page, step: Step, pictures: list[QImage]) -> None:
    page.text(step.title or "Case", 16, bold=True, gap=8)
    half, height = (page.width - 8) / 2, 450
    if len(pictures) == 1:
        page.picture(QRectF(0, page.top, page.width, height), pictures[0])
    else:
        areas = QRectF(0, 0, half, height), QRectF(half + 8, 0, half, 290), QRectF(half + 8, 298, half, height - 298)
        for area, picture in zip(areas, pictures, strict=True):
            page.picture(area.translated(0, page.top), picture)
    page.top += height + 10
    page.text(recorded_text(step.key.recorded), 10.5, bold=True, gap=6)
    page.paragraphs(f"{step.prompt}\n{step.notes}", 10.5)
    if step.findings:
        page.need(170)
        write_findings(page, step.findings)
