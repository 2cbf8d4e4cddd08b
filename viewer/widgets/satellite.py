"""A window beside the main one, with a state of its own, so that nothing of the user's open work shows in it."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QKeySequence, QShortcut
from PySide6.QtWidgets import QLayout, QMainWindow, QWidget

from calcmap.core.library.case_file import CaseFile
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.bars import NoticeBar
from calcmap.viewer.widgets.basics import boxed, column


class Satellite(QMainWindow):
    closed = Signal()

    def __init__(self, parent: QWidget | None, title: str, store: CaseFile) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.state = AppState(self, remembers=False)
        self.state.searching.frozen = self.state.marking.locked = True
        self.state.display.set(private=True)
        self.state.pictures.read_from(store)
        self.notice = NoticeBar(self.state.notices)
        self.resize(self.screen().availableSize().boundedTo(QSize(1500, 920)))

    def fill(self, content: QLayout) -> None:
        self.setCentralWidget(boxed(column(content, self.notice, gap=0, grow=content)))

    def on_key(self, keys: str, run: Callable[[], object]) -> None:
        """Alternatives are parted by "; ". A key that is held down acts once."""
        for key in keys.split("; "):
            shortcut = QShortcut(QKeySequence(key), self)
            shortcut.setAutoRepeat(False)
            shortcut.activated.connect(run)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.state.worker.close()
        self.closed.emit()
