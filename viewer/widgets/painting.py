"""What the panes, the map and the PDF all draw."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPaintDevice, QPainter, QPen, QTransform

from calcmap.core.lexicon import Pathology
from calcmap.viewer import theme
from calcmap.viewer.qt import density
from calcmap.viewer.state.pictures import CasePicture, Tile

Align = Qt.AlignmentFlag
TOP_LEFT, TOP_RIGHT = Align.AlignTop | Align.AlignLeft, Align.AlignTop | Align.AlignRight
BOTTOM_LEFT, BOTTOM_RIGHT = Align.AlignBottom | Align.AlignLeft, Align.AlignBottom | Align.AlignRight


@contextmanager
def painting(device: QPaintDevice) -> Iterator[QPainter]:
    painter = QPainter(device)
    painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
    try:
        yield painter
    finally:
        painter.end()


@contextmanager
def saved(painter: QPainter) -> Iterator[None]:
    painter.save()
    try:
        yield
    finally:
        painter.restore()


def use_pen(painter: QPainter, colour: QColor, width: float = 1.0, dashed: bool = False) -> None:
    painter.setPen(QPen(colour, width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine))
    painter.setBrush(Qt.BrushStyle.NoBrush)


def use_font(painter: QPainter, points_high: int, weight: QFont.Weight = QFont.Weight.Normal) -> None:
    font = painter.font()
    font.setPixelSize(points_high)
    font.setWeight(weight)
    painter.setFont(font)


def draw_text(painter: QPainter, area: QRectF, text: str, where: Align = TOP_LEFT, colour: QColor = theme.TEXT) -> None:
    """On a dark ground, so that it can be read over any tissue."""
    if text:
        flags = int(where) | Qt.TextFlag.TextWordWrap
        painter.fillRect(painter.boundingRect(area, flags, text).adjusted(-3, 0, 3, 0).toRect(), QColor(0, 0, 0, 175))
        painter.setPen(colour)
        painter.drawText(area, flags, text)


def draw_hint(painter: QPainter, area: QRectF, text: str) -> None:
    painter.setPen(theme.DIM)
    painter.drawText(area.adjusted(30, 0, -30, 0), int(Align.AlignCenter) | Qt.TextFlag.TextWordWrap, text)


def draw_scale_bar(painter: QPainter, area: QRectF, points_per_mm: float) -> None:
    """In the bottom left corner: 1, 2 or 5 times a power of ten."""
    longest = min(120, area.width() / 2.5) / points_per_mm
    if longest <= 0:
        return
    power = 10 ** math.floor(math.log10(longest))
    length_mm = max(step * power for step in (1, 2, 5) if step * power <= longest * 1.001)
    left, right, y = area.left(), area.left() + length_mm * points_per_mm, area.bottom() - 2
    for colour, width in ((QColor(0, 0, 0, 170), 3.5), (theme.TEXT, 1.3)):
        use_pen(painter, colour, width)
        painter.drawPolyline([QPointF(left, y - 4), QPointF(left, y), QPointF(right, y), QPointF(right, y - 4)])
    draw_text(painter, area.adjusted(2, 0, 0, -8), f"{length_mm:g} mm", BOTTOM_LEFT)


def draw_badge(painter: QPainter, centre: QPointF, radius: float, pathology: Pathology | None) -> None:
    badge = theme.BADGES[pathology]
    with saved(painter):
        use_pen(painter, badge.colour, radius / 6)
        painter.setBrush(badge.colour if badge.filled else theme.CANVAS)
        if badge.corners:
            angles = (2 * math.pi * (corner + 0.5) / badge.corners for corner in range(badge.corners))
            reach = radius * (1.25 if badge.corners == 4 else 1.08)
            painter.drawPolygon([centre + QPointF(math.cos(a), math.sin(a)) * reach for a in angles])
        else:
            painter.drawEllipse(centre, radius, radius)
        if radius >= 4.5:
            use_font(painter, round(1.4 * radius), QFont.Weight.Bold)
            painter.setPen(theme.BLACK if badge.filled else badge.colour)
            painter.drawText(
                QRectF(centre, centre).adjusted(-radius, -radius, radius, radius),
                int(Align.AlignCenter),
                badge.letter,
            )


def placing(centre_mm: QPointF, points_per_mm: float, at: QPointF) -> QTransform:
    """From a picture's millimetres to the screen."""
    origin = at - centre_mm * points_per_mm
    return QTransform(points_per_mm, 0, 0, points_per_mm, origin.x(), origin.y())


def draw_picture(painter: QPainter, area: QRectF, picture: CasePicture, to_screen: QTransform) -> None:
    with saved(painter):
        painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
        painter.fillRect(area, theme.BLACK)
        target = to_screen.mapRect(picture.extent)
        painter.drawImage(target, picture.image_for(target.width() * density(painter)))


def draw_tile(painter: QPainter, area: QRectF, tile: Tile | None) -> None:
    image = tile and tile.image(round(area.width() * density(painter)))
    if not image or image.width() != image.height():  # an old library's thumbnails need not be square
        painter.fillRect(area, theme.BLACK)
    if image:
        target = QRectF(QPointF(), image.size().toSizeF().scaled(area.size(), Qt.AspectRatioMode.KeepAspectRatio))
        target.moveCenter(area.center())
        painter.drawImage(target, image)
