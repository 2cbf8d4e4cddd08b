"""The lesson that is being written. Every change is saved as it is made, and can be undone."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoCommand, QUndoStack

from calcmap.core.errors import CalcMapError
from calcmap.core.teaching.lesson import MAX_STEPS, Lesson, LessonOutline
from calcmap.core.teaching.steps import Step
from calcmap.viewer.state.worker import Worker

_ADDING = "Adding the view"


class _Revise(QUndoCommand):
    def __init__(self, authoring: "Authoring", outline: LessonOutline, selected: int, typing: int) -> None:
        """Keystrokes in one field share `typing`, and are undone together."""
        super().__init__()
        self._authoring, self._typing = authoring, typing
        self._before, self._after = (authoring.outline, authoring.selected), (outline, selected)

    def id(self) -> int:
        return self._typing

    def mergeWith(self, other: QUndoCommand) -> bool:
        assert isinstance(other, _Revise)
        self._after = other._after
        return True

    def redo(self) -> None:
        self._authoring.become(*self._after)

    def undo(self) -> None:
        self._authoring.become(*self._before)


class Authoring(QObject):
    changed = Signal()

    def __init__(self, worker: Worker) -> None:
        super().__init__(worker)
        self._worker, self.undo = worker, QUndoStack(self)
        self.lesson: Lesson | None = None
        self.outline, self.selected = LessonOutline("", ""), -1

    @property
    def step(self) -> Step | None:
        return self.outline.steps[self.selected] if 0 <= self.selected < len(self.outline.steps) else None

    @property
    def adding(self) -> bool:
        return any(task.activity == _ADDING for task in self._worker.tasks)

    def open(self, lesson: Lesson) -> None:
        self.save_now()
        if not (self.lesson and self.lesson.store.folder == lesson.store.folder):
            self.undo.clear()
            self.lesson = Lesson(lesson.store)  # read again, as it may have been edited since it was offered
            self.outline, self.selected = self.lesson.outline, 0
        self.changed.emit()

    def select(self, number: int) -> None:
        self.selected = number
        self.changed.emit()

    def add(self, complete: Callable[[Lesson], Step]) -> None:
        """Add a step after the selected one."""
        if (lesson := self.lesson) is None:
            return
        if len(self.outline.steps) >= MAX_STEPS:
            raise CalcMapError(f"A lesson holds at most {MAX_STEPS} steps.")

        def insert(step: Step) -> None:
            if lesson is self.lesson:
                at = min(self.selected + 1, len(steps := self.outline.steps))
                self._set_steps((*steps[:at], step, *steps[at:]), at)

        self._worker.submit(object(), lambda _: complete(lesson), insert, _ADDING)

    def edit(self, **changes: Any) -> None:
        steps, at = self.outline.steps, self.selected
        if step := self.step:
            self._set_steps((*steps[:at], replace(step, **changes), *steps[at + 1 :]), at, hash((at, *changes)) % 2**30)

    def rename(self, title: str) -> None:
        self.undo.push(_Revise(self, replace(self.outline, title=title), self.selected, 2**30))

    def move(self, by: int) -> None:
        steps, to = list(self.outline.steps), self.selected + by
        if self.step and 0 <= to < len(steps):
            steps.insert(to, steps.pop(self.selected))
            self._set_steps(tuple(steps), to)

    def delete(self) -> None:
        steps, at = self.outline.steps, self.selected
        if self.step:
            self._set_steps(steps[:at] + steps[at + 1 :], min(at, len(steps) - 2))

    def _set_steps(self, steps: tuple[Step, ...], selected: int, typing: int = -1) -> None:
        self.undo.push(_Revise(self, replace(self.outline, steps=steps), selected, typing))

    def become(self, outline: LessonOutline, selected: int) -> None:
        self.outline, self.selected = outline, selected
        if lesson := self.lesson:
            self._worker.submit("lesson", lambda _: lesson.save(outline), lambda _: None)
        self.changed.emit()

    def save_now(self) -> None:
        """Before the lesson is shown, exported or left."""
        self._worker.finish("lesson")
        if self.lesson and self.lesson.outline is not self.outline:
            self.lesson.save(self.outline)
