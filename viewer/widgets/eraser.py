"""A picture on which boxes are dragged over whatever must not be seen."""

from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QBrush
from PySide6.QtWidgets import QGraphicsRectItem

from calcmap.core.arrays import Array
from calcmap.core.imaging.geometry import Box
from calcmap.core.imaging.review import Review
from calcmap.viewer import theme


def _rectangle(box: Box) -> QRectF:
    return QRectF(box.x0, box.y0, box.width, box.height)


class Eraser(pg.GraphicsView):  # type: ignore[misc]
    def __init__(self, greys: Array, found: tuple[Box, ...], review: Review) -> None:
        """`greys` is (rows, columns), of 8 bits."""
        super().__init__(background=theme.CANVAS)
        self.sheet = _ErasingView(greys, found, review)
        self.setCentralItem(self.sheet)
        self.setCursor(Qt.CursorShape.CrossCursor)


class _ErasingView(pg.ViewBox):  # type: ignore[misc]
    def __init__(self, greys: Array, found: tuple[Box, ...], review: Review) -> None:
        super().__init__(lockAspect=True, invertY=True, enableMenu=False, defaultPadding=0.01)
        self.review, self._found, self._bounds = review, found, Box.whole(greys.shape)
        self._drawn: list[QGraphicsRectItem] = []
        self.addItem(pg.ImageItem(greys, axisOrder="row-major", levels=(0, 255), autoDownsample=True))
        self._draw()

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        start, last, now = map(self.mapToView, (event.buttonDownPos(), event.lastPos(), event.pos()))
        if event.button() != Qt.MouseButton.LeftButton:
            self.translateBy(last - now)
            return
        box = Box.between(start.x(), start.y(), now.x(), now.y()).within(self._bounds)
        if box and event.isFinish():
            self.review = Review((*self.review.added, box), self.review.spared)
        self._draw(None if event.isFinish() else box)

    def mouseClickEvent(self, event: Any) -> None:
        event.accept()
        point, added, spared = self.mapToView(event.pos()), self.review.added, self.review.spared
        if box := next((box for box in (*added[::-1], *self._found) if _rectangle(box).contains(point)), None):
            if box in added:
                self.review = Review(tuple(other for other in added if other != box), spared)
            else:
                self.review = Review(added, tuple(sorted({*spared} ^ {box}, key=str)))
            self._draw()

    def _draw(self, dragged: Box | None = None) -> None:
        for item in self._drawn:
            self.removeItem(item)
        self._drawn = []
        for box in filter(None, (*self._found, *self.review.added, dragged)):
            is_open = box in self.review.spared or box is dragged
            item = QGraphicsRectItem(_rectangle(box))
            item.setPen(pg.mkPen(theme.ACCENT, style=Qt.PenStyle.DashLine if is_open else Qt.PenStyle.SolidLine))
            item.setBrush(QBrush() if is_open else QBrush(theme.BLACK))
            self.addItem(item, ignoreBounds=True)
            self._drawn.append(item)
