"""Exporting a lesson for students."""

from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from calcmap.core.errors import CalcMapError
from calcmap.core.library.exchange import leaving_text
from calcmap.core.progress import Progress
from calcmap.core.search.wording import recorded_text
from calcmap.core.teaching.images import erase_stored, load_image
from calcmap.core.teaching.lesson import SUFFIX, Lesson
from calcmap.core.teaching.steps import Step
from calcmap.viewer.dialogs.base import choose_destination
from calcmap.viewer.dialogs.export_preview import Leaving, LeavingDialog, small_picture
from calcmap.viewer.dialogs.names import Proof
from calcmap.viewer.state import AppState


def offer_lesson_export(parent: QWidget, state: AppState, lesson: Lesson) -> None:
    store, cases = lesson.store, lesson.cases
    panes = [(number, step, pane) for number, step in enumerate(lesson.outline.steps, 1) for pane in step.panes]

    def read(row: int) -> Leaving:
        if row >= len(panes):
            case = cases[row - len(panes)]
            return Leaving.of_case(leaving_text(store.cases([case])[0], renumber=False), store, case)
        number, step, pane = panes[row]
        lines = (f"Step {number}: {step.title}", step.prompt, step.notes, recorded_text(step.key.recorded))
        frame = load_image(store, pane.image).frame()
        return Leaving(
            "\n".join(filter(None, lines)),
            small_picture(frame.render()),
            partial(Proof.of_stored, frame),
            partial(erase_stored, store, pane.image),
        )

    def export(left_out: set[int]) -> None:
        images = {pane.image for row, (_, _, pane) in enumerate(panes) if row in left_out}
        others = {case for row, case in enumerate(cases, len(panes)) if row in left_out}
        steps = [step for step in lesson.outline.steps if images.isdisjoint(pane.image for pane in step.panes)]
        if not steps:
            raise CalcMapError("Every step is left out.")

        def write(path: Path, progress: Progress) -> None:
            leaving = Lesson(store)  # a copy, so that the author's own stays whole
            leaving.outline = replace(lesson.outline, steps=tuple(_without(step, others) for step in steps))
            leaving.export(path, progress)

        def save(path: Path) -> None:
            state.save(path, partial(write, path), "Exporting")

        choose_destination(parent, "Export the lesson", f"lesson{SUFFIX}", f"Lessons (*{SUFFIX})", save)

    LeavingDialog(
        parent,
        state,
        f"These images and cases will leave as “{lesson.outline.title}”, with the text beside them."
        " Leaving out an image leaves out the steps that show it.",
        len(panes) + len(cases),
        read,
        export,
    )


def _without(step: Step, cases: set[int]) -> Step:
    if step.findings is None or not cases:
        return step
    kept = step.findings.with_each(
        lambda n: (
            None if n.case.id in cases else replace(n, other_views=tuple(v for v in n.other_views if v not in cases))
        )
    )
    if not kept.neighbours:
        return replace(step, findings=None)
    chosen = [neighbour.case for neighbour in step.findings.with_further[step.selected : step.selected + 1]]
    selected = next((rank for rank, neighbour in enumerate(kept.with_further) if neighbour.case in chosen), 0)
    return replace(step, findings=kept, selected=selected)
