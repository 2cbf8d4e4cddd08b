"""Two clusters side by side, always at one physical scale."""

import math
from dataclasses import dataclass
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QTransform
from PySide6.QtWidgets import QWidget

from calcmap.core.annotation.grounds import Grounds
from calcmap.viewer import theme
from calcmap.viewer.state.pictures import CasePicture, Greys
from calcmap.viewer.widgets.basics import row
from calcmap.viewer.widgets.fitted import FittedSurface
from calcmap.viewer.widgets.outlines import draw_grounds, draw_outlines
from calcmap.viewer.widgets.painting import draw_scale_bar, draw_text
from calcmap.viewer.widgets.surface import WINDOW_DRAG_POINTS, Button, View


@dataclass(frozen=True)
class Side:
    picture: CasePicture | None = None
    caption: str = ""
    colour: QColor | None = None
    grounds: Grounds | None = None  # of a term, on this cluster
    detail: str = ""  # follows the caption where there is room


class PairView(QWidget):
    def __init__(self, room: float = 1.15, least_mm: float = 0.0, windowing: bool = False) -> None:
        """At first, each half spans `room` times the larger lesion, and at least `least_mm`.

        With `windowing`, the left button changes the window of both, as on the mammogram. Otherwise it pans.
        """
        super().__init__()
        self.sides, self.outlines = (Side(), Side()), False
        self._room, self._least_mm, self.greys = room, least_mm, Greys()
        self.halves = _Half(self, windowing), _Half(self, windowing)
        for half, other in (self.halves, self.halves[::-1]):
            half.followed.connect(other.look_from)
            half.view.windowed.connect(self._drag_window)
            half.view.double_clicked.connect(self.reset)
        self.setLayout(row(*self.halves, gap=3))
        self.setMinimumSize(200, 110)

    def show_pair(self, left: Side, right: Side, *, enhanced: bool = False, inverted: bool = False) -> None:
        self.sides = left, right
        self._show(Greys(self.greys.darker, self.greys.wider, enhanced, inverted))
        for half in self.halves:
            half.refit()

    def reset(self) -> None:
        self._show(Greys(enhanced=self.greys.enhanced, inverted=self.greys.inverted))
        for half in self.halves:
            half.reset()

    def span_mm(self) -> tuple[float, float]:
        """The width and height that each half shows at first."""
        lesions = [side.picture.lesion for side in self.sides if side.picture]
        width, height = (
            max([self._least_mm, 1, *(length(box) * self._room for box in lesions)])
            for length in (QRectF.width, QRectF.height)
        )
        return width, height

    def shows_outlines(self, points_per_mm: float) -> bool:
        """On both sides or on neither, or one cluster would seem to have no marks."""
        pictures = (side.picture for side in self.sides if side.picture)
        return self.outlines and all(picture.has_room_for_outlines(points_per_mm) for picture in pictures)

    def _drag_window(self, step: QPointF) -> None:
        greys, (right, down) = self.greys, (step / WINDOW_DRAG_POINTS).toTuple()
        darker = greys.darker + (-down if greys.inverted else down) * greys.wider
        self._show(Greys(darker, min(max(greys.wider * math.exp(right), 0.01), 100), greys.enhanced, greys.inverted))

    def _show(self, greys: Greys) -> None:
        self.greys = greys
        for half, side in zip(self.halves, self.sides, strict=True):
            half.show_side(side, greys)


class _WindowingView(View):
    windowed = Signal(QPointF)  # by so many points of a drag

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if event.button() & self.pan_buttons or event.modifiers() & Qt.KeyboardModifier.AltModifier:
            self.pan_with(event)
        else:
            event.accept()
            self.windowed.emit(QPointF(event.pos() - event.lastPos()))


class _Half(FittedSurface):
    """In millimetres from the centre of its lesion."""

    followed = Signal(tuple)  # the viewpoint that the user has moved to

    def __init__(self, pair: PairView, windowing: bool) -> None:
        pan_buttons = Button.MiddleButton | Button.RightButton
        super().__init__((0.25, 20), _WindowingView(pan_buttons if windowing else Button.AllButtons), theme.BLACK)
        self._pair, self._side = pair, Side()
        self._shown: tuple[CasePicture | None, Greys] | None = None
        self._image = pg.ImageItem(autoDownsample=True)
        self.view.addItem(self._image)
        self.view.sigRangeChangedManually.connect(self._lead)

    def fit(self) -> tuple[QPointF, float]:
        width, height = self._pair.span_mm()
        return QPointF(), max(min(self.view.width() / width, self.view.height() / height), 1e-3)

    def show_side(self, side: Side, greys: Greys) -> None:
        self._side, picture = side, side.picture
        self._image.setVisible(picture is not None)
        if picture and self._shown != (picture, greys):
            self._shown = picture, greys
            self._image.setImage(picture.pixels_in(greys), levels=(0, 255))
            self._image.setRect(picture.extent.translated(-picture.lesion.center()))
        self.viewport().update()

    def _lead(self) -> None:
        self.followed.emit(self.viewpoint)

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        side, area, scale = self._side, QRectF(self.rect()), self.view.points_per_unit
        inner = area.adjusted(7, 4, -7, -5)
        if picture := side.picture:
            centre = picture.lesion.center()
            to_screen = QTransform.fromTranslate(-centre.x(), -centre.y()) * self.view.to_screen
            if side.grounds:
                spacing = picture.crop.patch.spacing
                draw_grounds(painter, side.grounds, (spacing.x, spacing.y), to_screen)
            elif self._pair.shows_outlines(scale):
                draw_outlines(painter, area, picture, to_screen)
            draw_scale_bar(painter, inner, scale)
            if picture.locator:
                corner = QRectF(QPointF(), picture.locator.size().toSizeF() * min(area.height() / 420, 1))
                corner.moveBottomRight(area.bottomRight())
                painter.drawImage(corner, picture.locator)
        whole = ", ".join(filter(None, (side.caption, side.detail)))
        fits = painter.fontMetrics().horizontalAdvance(whole) <= inner.width()
        draw_text(painter, inner, whole if fits else side.caption, colour=side.colour or theme.TEXT)
