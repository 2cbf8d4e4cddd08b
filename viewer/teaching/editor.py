"""The lesson's steps, beside the workspace in which they are made."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QDockWidget, QLineEdit, QListWidget, QPlainTextEdit, QWidget

from calcmap.core.lexicon import Axis, parse_terms, spoken
from calcmap.core.teaching.stages import Stage
from calcmap.core.teaching.steps import AnswerKey
from calcmap.viewer.dialogs.base import Dialog
from calcmap.viewer.state.lesson_draft import Authoring
from calcmap.viewer.widgets.basics import boxed, button, choice, column, form, label, row, set_choices

_DECISIONS = (("Not asked", ""), ("Biopsy", "y"), ("No biopsy", "n"), ("Either is right", "yn"))


class LessonPanel(QDockWidget):
    def __init__(
        self,
        parent: QWidget,
        authoring: Authoring,
        add: Callable[[], object],
        uses: Sequence[tuple[str, Callable[[], object]]],
    ) -> None:
        """`uses` are what can be done with the finished lesson."""
        super().__init__("Lesson", parent)
        self.setObjectName("lesson")
        self._authoring = authoring
        self.name, self.steps = QLineEdit(placeholderText="The lesson’s title", maxLength=200), QListWidget()
        self.steps.setWordWrap(True)
        self.steps.setToolTip("Double-click a step to present from it")
        self._listed: list[str] = []
        self.title = QLineEdit(placeholderText="Title, shown last", maxLength=200)
        self.prompt = QLineEdit(placeholderText="Question, shown until then", maxLength=500)
        self.notes = QPlainTextEdit()
        self.notes.setPlaceholderText("Notes, shown last")
        self.notes.setTabChangesFocus(True)
        self.stage = choice(on_choose=lambda: authoring.edit(stage=Stage(self.stage.currentData())))
        self.name.textEdited.connect(authoring.rename)
        self.title.textEdited.connect(lambda text: authoring.edit(title=text))
        self.prompt.textEdited.connect(lambda text: authoring.edit(prompt=text))
        self.notes.textChanged.connect(lambda: authoring.edit(notes=self.notes.toPlainText()))
        self.steps.currentRowChanged.connect(authoring.select)
        arranging = [
            button("↑", partial(authoring.move, -1), tip="Move the step up"),
            button("↓", partial(authoring.move, 1), tip="Move the step down"),
            button("Delete", authoring.delete),
            button("Undo", authoring.undo.undo),
            button("Redo", authoring.undo.redo),
        ]
        using = [button(text, run) for text, run in uses]
        for each in (*arranging, *using):
            each.setStyleSheet("padding: 4px 5px")
        self._fields = boxed(
            column(
                self.title,
                self.prompt,
                self.notes,
                self.stage,
                button("Answer key…", lambda: KeyDialog(self, authoring)),
                gap=4,
            )
        )
        adding = button("Add this view (Ctrl+K)", add, "primary")
        self.setWidget(
            boxed(
                column(
                    self.name, adding, self.steps, row(*arranging, gap=2), self._fields, row(*using, gap=2), margin=6
                )
            )
        )
        authoring.changed.connect(self._refresh)

    def _refresh(self) -> None:
        outline, step = self._authoring.outline, self._authoring.step
        names = [
            f"{number}. {each.title or 'Untitled'}{'' if each.key.can_be_asked else ' (no key, so not in a quiz)'}"
            for number, each in enumerate(outline.steps, start=1)
        ]
        with QSignalBlocker(self.steps), QSignalBlocker(self.notes):
            if names != self._listed:  # otherwise the first click of a double click would remove its target
                self._listed = names
                self.steps.clear()
                self.steps.addItems(names)
            self.steps.setCurrentRow(self._authoring.selected)
            if self.notes.toPlainText() != (notes := step.notes if step else ""):
                self.notes.setPlainText(notes)
        for field, text in (
            (self.name, outline.title),
            (self.title, step.title if step else ""),
            (self.prompt, step.prompt if step else ""),
        ):
            if field.text() != text:  # setting it would move the cursor of the one being typed in
                field.setText(text)
                field.setCursorPosition(0)
        stages = [
            (
                "Opens with everything" if stage is Stage.PATHOLOGY else f"Opens with the {stage.name.lower()}",
                stage.value,
            )
            for stage in Stage
        ]
        set_choices(self.stage, stages, step.stage if step else Stage.PATHOLOGY)
        self._fields.setEnabled(step is not None)


class KeyDialog(Dialog):
    def __init__(self, parent: QWidget, authoring: Authoring) -> None:
        super().__init__(parent, "Answer key", "Save")
        self._authoring, self._key = authoring, authoring.step.key if authoring.step else AnswerKey()
        self.terms = {axis: QLineEdit("; ".join(map(spoken, getattr(self._key, axis)))) for axis in Axis}
        self.biopsy = choice()
        decisions = self._key.decisions
        set_choices(self.biopsy, _DECISIONS, "y" * (True in decisions) + "n" * (False in decisions))
        fields = form(*((axis.capitalize(), field) for axis, field in self.terms.items()), ("Decision", self.biopsy))
        self.present(
            column(
                label(
                    "A quiz accepts any of these. Part several terms with semicolons; a blank is not graded.", wrap=True
                ),
                fields,
            ),
            520,
        )

    def act(self) -> None:
        morphology, distribution = (parse_terms(field.text(), axis) for axis, field in self.terms.items())
        biopsy = tuple(letter == "y" for letter in self.biopsy.currentData())
        corrected = self._key.corrected or biopsy != self._key.decisions
        key = replace(self._key, morphology=morphology, distribution=distribution, biopsy=biopsy, corrected=corrected)
        self._authoring.edit(key=key)
