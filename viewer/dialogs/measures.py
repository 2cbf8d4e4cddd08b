"""The top cases of two measures, side by side."""

from dataclasses import replace

from PySide6.QtWidgets import QWidget

from calcmap.core.search.engine import search
from calcmap.core.search.findings import Findings
from calcmap.core.similarity import MEASURES
from calcmap.viewer.dialogs.base import Dialog
from calcmap.viewer.map.case_list import CaseList
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.basics import choice, column, label, row, set_choices

_TOP = 10


class MeasuresDialog(Dialog):
    def __init__(self, parent: QWidget, state: AppState) -> None:
        super().__init__(parent, "Two measures side by side")
        self._state = state
        self._asked: object = None
        self.choices = [choice(on_choose=self._ask) for _ in range(2)]
        self.lists = [CaseList(state) for _ in range(2)]
        self._training = [label(role="dim", wrap=True) for _ in range(2)]
        self.shared = label()
        findings, snapshot = state.searching.findings, state.libraries.snapshot
        first, sides = findings.measure if findings else "", []
        for box, cases, training, chosen in zip(
            self.choices,
            self.lists,
            self._training,
            (first, "learned" if first == "svr" else "svr"),
            strict=True,
        ):
            set_choices(
                box,
                [(MEASURES[name].title, name) for name in (snapshot.measures if snapshot else ())],
                chosen,
            )
            cases.itemDoubleClicked.connect(lambda item, cases=cases: state.open_case(cases.cases[cases.row(item)].id))
            training.setMinimumHeight(3 * training.fontMetrics().lineSpacing())
            sides.append(column(box, cases, training, grow=cases))
        both = row(*sides, gap=12)
        self.present(column(both, self.shared, grow=both), 760, 640)
        state.searching.changed.connect(self._ask)
        self.finished.connect(lambda: state.worker.drop("measures"))
        self._ask()

    def _ask(self) -> None:
        searching, library = self._state.searching, self._state.libraries.library
        answer, names = (
            None if searching.stale else searching.answer,
            [box.currentData() for box in self.choices],
        )
        if self._asked == (answer, names):
            return
        self._asked = answer, names
        self._state.worker.drop("measures")
        self._show([])
        if answer and (query := answer.query) and library:
            options = [replace(searching.options, measure=name, top=_TOP) for name in names]
            self._state.worker.submit(
                "measures",
                lambda progress: [search(query, library, each, None, progress, draw_map=False) for each in options],
                self._show,
                "Searching",
            )

    def _show(self, both: list[Findings]) -> None:
        lesions = [{n.lesion for n in findings.neighbours} for findings in both]
        shared = lesions[0] & lesions[1] if both else set()
        for side, (cases, training) in enumerate(zip(self.lists, self._training, strict=True)):
            neighbours = both[side].neighbours if both else ()
            cases.show_cases(
                [n.case for n in neighbours],
                [f"{'in both · ' * (n.lesion in shared)}{n.similarity:.1f}" for n in neighbours],
            )
            training.setText(both[side].measure_training if both else "")
        self.shared.setText(
            f"The two share {len(shared)} of their top {_TOP} lesions." if both else "Waiting for a search…"
        )
