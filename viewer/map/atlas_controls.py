"""What colours and filters the atlas, and the list of the cases chosen on it."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLineEdit, QListView, QListWidget, QListWidgetItem, QWidget

from calcmap.core.report import counted
from calcmap.core.search.atlas import GROUPINGS
from calcmap.viewer import theme
from calcmap.viewer.map.case_list import CaseList
from calcmap.viewer.map.dots import marker
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.basics import choice, column, label, row

_HOW_TO = "Click a case, search, or hold Shift and draw round a group. Double-click makes a case the query."


class AtlasControls(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self.colour = choice(
            ((f"By {name}", name) for name in GROUPINGS), lambda: state.atlas.colour_by(self.colour.currentData())
        )
        self.colour.setMinimumContentsLength(12)
        self.search = QLineEdit(placeholderText="Find a term or an id", clearButtonEnabled=True)
        self.search.textChanged.connect(state.atlas.search)
        self.legend = QListWidget()
        self.legend.setFlow(QListView.Flow.LeftToRight)
        self.legend.setWrapping(True)
        self.legend.setResizeMode(QListView.ResizeMode.Adjust)
        self.legend.setIconSize(QSize(10, 10))
        self.legend.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.legend.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.legend.setToolTip("Click a group to hide or show it")
        self.legend.setStyleSheet("QListWidget { background: transparent; } QListWidget::item { padding: 0 4px; }")
        self.legend.itemClicked.connect(
            lambda item: state.atlas.toggle_group(item.text()), Qt.ConnectionType.QueuedConnection
        )
        self.setLayout(
            column(row(self.colour, self.search), self.legend, label(_HOW_TO, "dim", wrap=True), margin=4, gap=3)
        )
        state.atlas.changed.connect(self._refresh)

    def _refresh(self) -> None:
        atlas = self._state.atlas
        if [self.legend.item(n).text() for n in range(self.legend.count())] != atlas.grouping.names:
            self.legend.clear()
            for number, name in enumerate(atlas.grouping.names):
                QListWidgetItem(QIcon(marker(name, number, self.devicePixelRatioF())), name, self.legend)
        for number, name in enumerate(atlas.grouping.names):
            self.legend.item(number).setForeground(theme.LINE.lighter(140) if name in atlas.hidden else theme.TEXT)
        lines = 3 if self.legend.count() > 9 else 2 if self.legend.count() > 3 else 1
        self.legend.setFixedHeight(lines * (self.fontMetrics().height() + 2) + 4)


class ChosenCases(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self.heading, self.cases = label(role="dim", wrap=True), CaseList(state, ids=True)
        self.cases.itemDoubleClicked.connect(lambda item: state.open_case(self.cases.cases[self.cases.row(item)].id))
        self.setLayout(column(self.heading, self.cases, margin=5, grow=self.cases))
        state.atlas.changed.connect(self._refresh)

    def _refresh(self) -> None:
        chosen, listed = self._state.atlas.chosen, self._state.atlas.listed
        part = f"; the first {len(listed)} are listed" if 0 < len(listed) < len(chosen) else ""
        self.heading.setText(f"{counted(len(chosen), 'view')} chosen{part}. The Library menu exports or deletes them.")
        if listed is not self.cases.cases:
            self.cases.show_cases(listed)
