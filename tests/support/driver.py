"""A user at the real window: mouse, keys, menus and dialogs."""

import numpy as np
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDropEvent, QImage, QKeySequence, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QFileDialog,
    QGraphicsView,
    QLabel,
    QLineEdit,
    QMenu,
)
from shiboken6 import isValid

from calcmap.viewer.window import MainWindow

LEFT, MIDDLE, RIGHT = Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton, Qt.MouseButton.RightButton
PLAIN = Qt.KeyboardModifier.NoModifier


def texts_in(widget):
    """All that can be read in it, tooltips and titles included."""
    shown = [w for kind in (QLabel, QAbstractButton) for w in widget.findChildren(kind) if w.isVisible()]
    return " | ".join([widget.windowTitle(), *(w.text() + " " + w.toolTip() for w in shown)])


def under_the_mouse(widget):
    """A graphics view takes the mouse and paints in a widget within it."""
    return widget.viewport() if isinstance(widget, QGraphicsView) else widget


class Driver:
    def __init__(self, qtbot, window=None):
        self.qtbot, self.window = qtbot, window or MainWindow()
        self.state = self.window.state
        self.window.resize(1366, 768)
        self.window.show()
        self.focus()

    def focus(self):
        self.window.activateWindow()
        assert QTest.qWaitForWindowActive(self.window)

    def satellite(self, kind):
        """A driver for the window of that kind which this one has opened."""
        (window,) = [each for each in self.window.findChildren(kind) if each.isVisible()]
        driver = Driver(self.qtbot, window)
        driver.settle()
        return driver

    def close(self):
        if not isValid(self.window):
            return
        if not self.window.close():
            self.push("Quit anyway")
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def settle(self):
        for _ in range(2):  # a repaint may ask for pictures
            QApplication.processEvents()
            self.qtbot.waitUntil(lambda: self.state.worker.idle, timeout=120_000)
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def let_the_map_rest(self):
        self.qtbot.waitUntil(lambda: self.map.glide.state() == self.map.glide.State.Stopped)
        for _ in range(4):  # each drawing fetches the next few sharp pictures
            under_the_mouse(self.map).repaint()
            self.settle()

    @property
    def document(self):
        return self.state.images.active

    @property
    def findings(self):
        return self.state.searching.findings

    @property
    def workspace(self):
        return self.window.workspace

    @property
    def pane(self):
        return self.workspace.images.panes[self.state.images.hung.index(self.document)]

    @property
    def map(self):
        return self.workspace.map.similar

    def on_screen(self, x, y):
        return self.pane.to_screen.map(QPointF(x, y)).toPoint()

    def drag(self, widget, points, button=LEFT, modifier=PLAIN, settle=True):
        widget = under_the_mouse(widget)
        QTest.mousePress(widget, button, modifier, points[0])
        for point in points[1:]:
            QTest.mouseMove(widget, point)
        QTest.mouseRelease(widget, button, modifier, points[-1])
        if settle:
            self.settle()

    def draw_box(self, x0, y0, x1, y1, settle=True):
        self.drag(
            self.pane,
            [self.on_screen(x0, y0), self.on_screen(x1, y1)],
            modifier=Qt.KeyboardModifier.ShiftModifier,
            settle=settle,
        )

    def click(self, widget, point=None, settle=True):
        self.drag(widget, [point or widget.rect().center()], settle=settle)

    def click_in_the_strip(self, place):
        strip = self.workspace.images.strip
        strip.scrollToItem(strip.item(place))
        self.click(strip.viewport(), strip.visualItemRect(strip.item(place)).center())

    def double_click(self, widget, point):
        widget = under_the_mouse(widget)
        QTest.mouseDClick(widget, LEFT, PLAIN, point)
        QTest.mouseRelease(widget, LEFT, PLAIN, point)
        self.settle()

    def wheel(self, widget, point, notches, settle=True):
        at = QPointF(point)
        event = QWheelEvent(
            at,
            widget.mapToGlobal(at),  # a graphics view finds its items by this one
            QPoint(),
            QPoint(0, 120 * notches),
            Qt.MouseButton.NoButton,
            PLAIN,
            Qt.ScrollPhase.NoScrollPhase,
            False,
        )
        QApplication.sendEvent(under_the_mouse(widget), event)
        if settle:
            self.settle()

    def press(self, *keys):
        for key in keys:
            self.focus()
            QTest.keySequence(self.window, QKeySequence(key))
            self.settle()

    def menu(self, text, choice=None):
        action = self.window.menus[text]
        assert action.isEnabled(), text
        if choice is not None:
            action.menu().aboutToShow.emit()
            action = next(each for each in action.menu().actions() if choice in each.text())
        action.trigger()
        self.settle()

    def pick(self, text):
        """From the menu that has popped up."""
        (menu,) = [menu for menu in self.window.findChildren(QMenu) if menu.isVisible()]
        self.click(menu, menu.actionGeometry(next(a for a in menu.actions() if text in a.text())).center())

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        self.window.dropEvent(QDropEvent(QPointF(9, 9), Qt.DropAction.CopyAction, data, LEFT, PLAIN))
        self.settle()

    @property
    def dialogs(self):
        return [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]

    @property
    def dialog(self):
        return self.dialogs[-1]

    def push(self, text, within=None):
        buttons = (within or (self.dialog if self.dialogs else self.window)).findChildren(QAbstractButton)
        button = next(b for b in buttons if b.isVisible() and b.text().replace("&", "").startswith(text))
        assert button.isEnabled(), text
        self.click(button, QPoint(8, button.height() // 2))

    def name_file(self, path):
        (dialog,) = [dialog for dialog in self.dialogs if isinstance(dialog, QFileDialog)]
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()
        self.settle()

    def greys(self, widget=None):
        image = (widget or self.pane).grab().toImage().convertToFormat(QImage.Format.Format_Grayscale8)
        return np.array(image.constBits()).reshape(image.height(), -1)[:, : image.width()].astype(int)
