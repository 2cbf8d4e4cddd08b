"""The table of actions as Qt's menus and toolbar."""

from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu, QToolButton

from calcmap.core.errors import CalcMapError
from calcmap.viewer.actions.model import Action, Choices, MenuTable
from calcmap.viewer.qt import menu_text
from calcmap.viewer.state import AppState


class Menus(QObject):
    def __init__(self, window: QMainWindow, state: AppState, table: MenuTable, toolbar_order: Sequence[str]) -> None:
        """`toolbar_order` holds the buttons' names, with "|" between groups."""
        super().__init__(window)
        self._state = state
        self._made: list[tuple[Action | Choices, QAction]] = []
        for title, entries in table.items():
            menu = window.menuBar().addMenu(title)
            for entry in entries:
                if entry is None:
                    menu.addSeparator()
                elif isinstance(entry, Action):
                    self._made.append((entry, self._add(menu, entry)))
                else:
                    submenu = menu.addMenu(entry.text)
                    submenu.aboutToShow.connect(partial(self._fill, submenu, entry))
                    self._made.append((entry, submenu.menuAction()))
        self._add_toolbar(window, toolbar_order)
        self._soon = QTimer(self, singleShot=True, interval=0)  # one step may announce several changes
        self._soon.timeout.connect(self.refresh)
        state.changed.connect(self._soon.start)
        self.refresh()

    def __getitem__(self, text: str) -> QAction:
        return next(action for entry, action in self._made if entry.text == text)

    def __iter__(self) -> Iterator[QAction]:
        return (action for _, action in self._made)

    def keys(self) -> list[tuple[str, str]]:
        native = QKeySequence.SequenceFormat.NativeText
        return [
            (action.shortcut().toString(native), entry.text.rstrip("…"))
            for entry, action in self._made
            if not action.shortcut().isEmpty()
        ]

    def refresh(self) -> None:
        for entry, action in self._made:
            _update(entry, action)

    def _add(self, menu: QMenu, entry: Action) -> QAction:
        action = menu.addAction(menu_text(entry.text))
        action.setShortcuts([QKeySequence(key) for key in entry.keys.split("; ") if key])
        action.setCheckable(entry.checked is not None)
        action.triggered.connect(lambda: self._run(entry))
        return action

    def _run(self, entry: Action) -> None:
        try:
            if entry.enabled():
                entry.run()
        except CalcMapError as error:
            self._state.notices.failure(error)
        self.refresh()

    def _fill(self, menu: QMenu, choices: Choices) -> None:
        menu.clear()
        for entry in choices.items() or [Action("None", lambda: None, enabled=lambda: False)]:
            _update(entry, self._add(menu, entry))

    def _add_toolbar(self, window: QMainWindow, order: Sequence[str]) -> None:
        toolbar = window.addToolBar("Tools")
        toolbar.setObjectName("tools")
        toolbar.setMovable(False)
        toolbar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        buttons = {entry.button: action for entry, action in self._made}
        for name in order:
            if name == "|":
                toolbar.addSeparator()
                continue
            action = buttons[name]
            key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
            action.setIconText(f"{name} ▾" if action.menu() else name)
            action.setToolTip(action.text().rstrip("…") + (key and f" ({key})"))
            toolbar.addAction(action)
            if isinstance(widget := toolbar.widgetForAction(action), QToolButton):
                widget.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
                widget.setFocusPolicy(Qt.FocusPolicy.NoFocus)


def _update(entry: Action | Choices, action: QAction) -> None:
    action.setEnabled(bool(entry.enabled()))
    if isinstance(entry, Action) and entry.checked:
        action.setChecked(bool(entry.checked()))
