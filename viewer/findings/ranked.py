"""The neighbours as a list, linked to the map."""

from PySide6.QtCore import (
    QEvent,
    QSignalBlocker,
    Qt,
)

from calcmap.core.search.findings import Findings
from calcmap.core.teaching.stages import Stage
from calcmap.viewer.map.case_list import CaseList
from calcmap.viewer.state import AppState


class RankedList(CaseList):
    def __init__(self, state: AppState) -> None:
        super().__init__(state)
        self._listed: tuple[Findings | None, Stage] | None = None
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.currentRowChanged.connect(self._select)
        self.itemEntered.connect(lambda item: self._hover(self.row(item)))
        self.itemDoubleClicked.connect(lambda item: state.open_case(self.cases[self.row(item)].id))

    def refresh(self) -> None:
        searching = self.app.searching
        neighbours = searching.findings.neighbours if searching.findings else ()
        if self._listed != (listed := (searching.findings, self.app.display.look.stage)):
            self._listed = listed
            self.show_cases([n.case for n in neighbours], [f"{n.similarity:.1f}" for n in neighbours])
        self.hovered = neighbours.index(searching.hovered) if searching.hovered else -1
        with QSignalBlocker(self):
            self.setCurrentRow(neighbours.index(searching.selected) if searching.selected in neighbours else -1)
        self.viewport().update()

    def _select(self, row: int) -> None:
        if (findings := self.app.searching.findings) and row >= 0:
            self.app.searching.select(findings.neighbours[row])

    def _hover(self, row: int) -> None:
        if findings := self.app.searching.findings:
            self.app.searching.hover(findings.neighbours[row])

    def leaveEvent(self, event: QEvent) -> None:
        self.app.searching.hover(None)
