"""Exporting a lesson for students."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from calcmap.core.library.exchange import leaving_text
from calcmap.core.search.wording import recorded_text
from calcmap.core.teaching.images import load_image
from calcmap.core.teaching.lesson import SUFFIX, Lesson
from calcmap.viewer.dialogs.base import choose_destination
from calcmap.viewer.dialogs.export_preview import Leaving, LeavingDialog
from calcmap.viewer.state import AppState


def offer_lesson_export(parent: QWidget, state: AppState, lesson: Lesson) -> None:
    library, cases = lesson.library, lesson.cases
    panes = [(number, step, pane) for number, step in enumerate(lesson.outline.steps, 1) for pane in step.panes]

    def read(row: int) -> Leaving:
        if row >= len(panes):
            crop = library.crop(case := cases[row - len(panes)])
            return Leaving.of_crop(leaving_text(library.cases([case])[0], renumber=False), crop)
        number, step, pane = panes[row]
        lines = (f"Step {number}: {step.title}", step.prompt, step.notes, recorded_text(step.key.recorded))
        return Leaving.of("\n".join(filter(None, lines)), load_image(library, pane.image).frame().render())

    def export(path: Path) -> None:
        state.save(path, partial(lesson.export, path), "Exporting")

    LeavingDialog(
        parent,
        state.worker,
        f"These images and cases will leave as “{lesson.outline.title}”, with the text beside them."
        " Look for names that lie on the breast: those are not blacked out.",
        len(panes) + len(cases),
        read,
        lambda: choose_destination(parent, "Export the lesson", f"lesson{SUFFIX}", f"Lessons (*{SUFFIX})", export),
    )
