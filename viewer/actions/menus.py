"""The table of actions as Qt's menus and toolbar."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from PySide6.QtCore import QObject, QSize, Qt, QTimer
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QGraphicsOpacityEffect, QMainWindow, QMenu, QSizePolicy, QToolBar, QToolButton, QWidget

from calcmap.core.errors import CalcMapError
from calcmap.viewer import theme
from calcmap.viewer.actions.model import Action, Choices, MenuTable
from calcmap.viewer.qt import menu_text
from calcmap.viewer.state import AppState

Groups = Sequence[Sequence[str] | None]
_ICON_SIZE = QSize(24, 24)


class Menus(QObject):
    def __init__(self, window: QMainWindow, state: AppState, table: MenuTable, toolbar: Groups) -> None:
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
        window.addActions([action for entry, action in self._made if isinstance(entry, Action) and entry.keys])
        self._add_toolbar(window, toolbar)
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

    def _add_toolbar(self, window: QMainWindow, groups: Groups) -> None:
        toolbar = window.addToolBar("Tools")
        toolbar.setObjectName("tools")
        toolbar.setMovable(False)
        toolbar.setIconSize(_ICON_SIZE)
        toolbar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        with_icon = {entry.icon: (entry, action) for entry, action in self._made}
        for before, group in pairwise([None, *groups]):
            if group is None:
                toolbar.addWidget(spare := QWidget())
                spare.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
            elif before:
                toolbar.addSeparator()
            for name in group or ():
                _add_button(toolbar, *with_icon[name])


def _add_button(toolbar: QToolBar, entry: Action | Choices, action: QAction) -> None:
    key = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    action.setIcon(theme.icon(entry.icon))
    action.setIconVisibleInMenu(False)  # it would take the place of the tick
    action.setToolTip(f"{entry.text.rstrip('…')}{key and f' ({key})'}\n{entry.tip}".strip())
    toolbar.addAction(action)
    if isinstance(button := toolbar.widgetForAction(action), QToolButton):
        button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        # Qt greys the icon of a disabled action, which does not show on icons that are grey already.
        button.setGraphicsEffect(faint := QGraphicsOpacityEffect(button, opacity=0.3))
        faint.setEnabled(not action.isEnabled())
        action.enabledChanged.connect(lambda enabled: faint.setEnabled(not enabled))


def _update(entry: Action | Choices, action: QAction) -> None:
    action.setEnabled(bool(entry.enabled()))
    if isinstance(entry, Action) and entry.checked:
        action.setChecked(bool(entry.checked()))
