"""The items of a pane's scene. Their unit is the stored pixel."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsItem, QGraphicsRectItem

from calcmap.core.imaging.geometry import Box

_EVERYWHERE = QRectF(-1e6, -1e6, 2e6, 2e6)


def rectangle(box: Box) -> QRectF:
    """To the outer edges of its pixels."""
    return QRectF(box.x0 - 0.5, box.y0 - 0.5, box.width, box.height)


class Layer(QGraphicsRectItem):
    """Paints in the points of the pane, so that lines and letters keep their size and way up on any image."""

    def __init__(self, parent: QGraphicsItem, draw: Callable[[QPainter], object]) -> None:
        super().__init__(_EVERYWHERE, parent)
        self._draw = draw
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)

    def paint(self, painter: QPainter, *_: Any) -> None:
        painter.resetTransform()
        self._draw(painter)


class Target(QGraphicsRectItem):
    """Takes the clicks on a cluster or a proposal. Of two that overlap, the smaller lies on top."""

    def __init__(self, parent: QGraphicsItem) -> None:
        super().__init__(parent)
        self._on_click: Callable[[Any], object] = lambda _: None
        self.setPen(Qt.PenStyle.NoPen)
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)  # pyqtgraph then tells clicks from drags
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemHasNoContents)

    def place(self, box: Box, on_click: Callable[[Any], object], in_front: bool, cursor: Qt.CursorShape) -> None:
        self._on_click = on_click
        self.setRect(rectangle(box))
        self.setZValue(in_front + 1 / box.area)
        self.setCursor(cursor)
        self.show()

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            event.accept()
            self._on_click(event)
