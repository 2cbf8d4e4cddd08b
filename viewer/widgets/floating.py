"""One part of the main window in a window of its own, as for a second monitor."""

from PySide6.QtCore import QPoint, QRect, Qt, Signal
from PySide6.QtGui import QCloseEvent, QGuiApplication, QScreen
from PySide6.QtWidgets import QWidget

from calcmap.viewer.widgets.basics import column

_MARGINS = 20, 60, -20, -20  # room for the title bar


def _name(screen: QScreen) -> str:
    return f"{screen.name()} {screen.serialNumber()}".strip() or "unnamed"


class FloatingWindow(QWidget):
    dismissed = Signal()  # the user closed it, or its monitor was unplugged

    def __init__(self, main: QWidget, title: str, content: QWidget) -> None:
        """It fills another monitor than the main window's, where there is one."""
        super().__init__(main, Qt.WindowType.Window)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)  # it comes and goes with its content
        here = QRect(content.mapToGlobal(QPoint()), content.size())
        self.setLayout(column(content))
        self.addActions(main.actions())  # so that the keys work here too
        other = next((screen for screen in QGuiApplication.screens() if screen is not main.screen()), None)
        room = (other or main.screen()).availableGeometry().adjusted(*_MARGINS)
        self.setGeometry(room if other or not room.intersects(here) else here & room)
        if other:
            self.setWindowState(Qt.WindowState.WindowMaximized)
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.screenRemoved.connect(self._leave_if_alone)

    @staticmethod
    def monitors() -> list[str]:
        return [_name(screen) for screen in QGuiApplication.screens()]

    @property
    def monitor(self) -> str:
        return _name(QGuiApplication.screenAt(self.geometry().center()) or self.screen())

    def toggle_maximised(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowMaximized)

    def _leave_if_alone(self, _: QScreen) -> None:
        """On the last monitor it would cover the main window."""
        if len(QGuiApplication.screens()) == 1:
            self.dismissed.emit()

    def closeEvent(self, event: QCloseEvent) -> None:
        self.dismissed.emit()
