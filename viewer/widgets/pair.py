"""Two clusters side by side, always at one physical scale."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent

from calcmap.viewer import theme
from calcmap.viewer.state.pictures import CasePicture
from calcmap.viewer.widgets.painting import draw_picture, draw_scale_bar, draw_text, painting, placing, saved
from calcmap.viewer.widgets.plane import Plane

_GAP = 4


@dataclass(frozen=True)
class Side:
    picture: CasePicture | None = None
    caption: str = ""
    colour: QColor | None = None


class PairView(Plane):
    def __init__(self, room: float = 1.15, least_mm: float = 0.0) -> None:
        """At first, each half spans `room` times the larger lesion, and at least `least_mm`."""
        super().__init__(closest=20)
        self.sides, self.outlines, self.locators = (Side(), Side()), False, True
        self._room, self._least_mm = room, least_mm
        self.setMinimumSize(200, 110)

    def show_pair(self, left: Side, right: Side) -> None:
        self.sides = left, right
        self.update()

    @property
    def points_per_mm(self) -> float:
        half, lesions = self._half(0), [side.picture.lesion for side in self.sides if side.picture]
        width, height = (
            max([self._least_mm, 1, *(side(box) * self._room for box in lesions)])
            for side in (QRectF.width, QRectF.height)
        )
        return self.zoom * min(half.width() / width, half.height() / height)

    def zoom_by(self, factor: float, about: QPointF) -> None:
        half = self._half(int(about.x() > self.width() / 2))
        super().zoom_by(factor, about - half.center() + QRectF(self.rect()).center())

    def _half(self, number: int) -> QRectF:
        width = (self.width() - _GAP) / 2
        return QRectF(number * (width + _GAP), 0, width, self.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            for number, side in enumerate(self.sides):
                with saved(painter):
                    self._paint_side(painter, self._half(number), side)

    def _paint_side(self, painter: QPainter, area: QRectF, side: Side) -> None:
        painter.setClipRect(area)
        painter.fillRect(area, theme.BLACK)
        inner = area.adjusted(7, 4, -7, -5)
        if picture := side.picture:
            to_screen = placing(picture.lesion.center(), self.points_per_mm, area.center() + self.shift)
            draw_picture(painter, area, picture, to_screen, self.outlines)
            draw_scale_bar(painter, inner, self.points_per_mm)
            if picture.locator and self.locators:
                corner = QRectF(QPointF(), picture.locator.size().toSizeF() * min(area.height() / 300, 1))
                corner.moveBottomRight(area.bottomRight())
                painter.drawImage(corner, picture.locator)
        draw_text(painter, inner, side.caption, colour=side.colour or theme.TEXT)
