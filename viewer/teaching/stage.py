"""What presenting, quizzing and printing share: a lesson's steps in a live workspace."""

from collections.abc import Callable, Iterable

from PySide6.QtWidgets import QWidget

from calcmap.core.progress import Progress
from calcmap.core.teaching.lesson import Lesson
from calcmap.core.teaching.stages import Stage
from calcmap.core.teaching.steps import Step
from calcmap.viewer.state.steps import PreparedStep, prepare, restore
from calcmap.viewer.widgets.satellite import Satellite
from calcmap.viewer.workspace import Part, Workspace


class LessonWindow(Satellite):
    def __init__(self, parent: QWidget | None, lesson: Lesson) -> None:
        super().__init__(parent, "CalcMap", lesson.store)  # a lesson's title may give its cases away
        self.lesson, self.workspace = lesson, Workspace(self.state, controls=False)
        self.shown: PreparedStep | None = None
        self._ready: dict[Step, PreparedStep] = {}
        display = self.state.display
        for key, name in {
            "C": "outlines",
            "O": "overlays",
            "X": "enhanced",
            "M": "loupe",
            "U": "true_pixels",
            "K": "term_regions",
        }.items():
            self.on_key(key, lambda name=name: display.set(**{name: not getattr(display.look, name)}))  # type: ignore[misc]
        self.on_key("G", display.toggle_gallery)
        self.on_key("I", self.state.viewport.invert)
        self.on_key("F9", lambda: self.workspace.toggle_maximised(Part.IMAGES))
        self.on_key("F10", lambda: self.workspace.toggle_maximised(Part.MAP))
        self.on_key("V", self.state.searching.step_view)

    def show_step(self, step: Step, stage: Stage, then: Callable[[], object], ahead: Iterable[Step] = ()) -> None:
        """`ahead` are the steps that may come next. They are made ready, and all others are let go."""
        lesson, nearby = self.lesson, [step, *ahead]

        def show(prepared: PreparedStep) -> None:
            self.shown = self._ready[step] = prepared
            self._ready = {each: self._ready[each] for each in nearby if each in self._ready}
            restore(self.state, prepared, stage)
            self.workspace.map.reset()
            self.workspace.map.similar.look_from(step.map_view)
            then()
            if wanted := [each for each in nearby if each not in self._ready]:
                self.state.worker.submit(
                    "ahead",
                    lambda progress: _prepare_all(lesson, wanted, progress),
                    self._ready.update,
                    on_failure=lambda _: None,
                )

        self.state.worker.drop("step")
        show(self._ready[step]) if step in self._ready else self.state.worker.submit(
            "step", lambda _: prepare(lesson, step), show
        )


def _prepare_all(lesson: Lesson, steps: list[Step], progress: Progress) -> dict[Step, PreparedStep]:
    ready = {}
    for step in steps:
        progress("", 0, 0)
        ready[step] = prepare(lesson, step)
    return ready
