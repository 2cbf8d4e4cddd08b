"""Small conversions between Qt and the rest."""

from html import escape
from pathlib import Path

import numpy as np
from PySide6.QtCore import QBuffer, QIODevice, QPointF
from PySide6.QtGui import QImage, QPainter, QPolygonF

from calcmap.core.arrays import Array
from calcmap.core.files.atomic import write_atomically
from calcmap.core.imaging.geometry import Point


def grey_image(pixels: Array) -> QImage:
    """A copy of 8-bit pixels, which then owns its memory."""
    rows, columns = pixels.shape
    return QImage(np.ascontiguousarray(pixels).data, columns, rows, columns, QImage.Format.Format_Grayscale8).copy()


def density(painter: QPainter) -> float:
    """Pixels to a point where it draws. That is more than its widget's own, while a picture of the widget is made."""
    return painter.paintEngine().paintDevice().devicePixelRatioF()


def polygon(points: Array | tuple[Point, ...] | list[Point]) -> QPolygonF:
    return QPolygonF([QPointF(x, y) for x, y in np.asarray(points).tolist()])


def tooltip(lines: list[str]) -> str:
    """Qt takes a tooltip for HTML where it can, so a user's text is escaped."""
    return "<p style='white-space: pre'>" + "<br>".join(map(escape, lines)) + "</p>"


def menu_text(text: str) -> str:
    """A user's text for a menu or a button, where & would mark a key."""
    return text.replace("&", "&&")


def save_png(image: QImage, path: Path) -> None:
    buffer = QBuffer()
    buffer.open(QIODevice.OpenModeFlag.WriteOnly)
    image.save(buffer, "PNG")  # type: ignore[call-overload]
    write_atomically(path, bytes(buffer.data().data()))


def wrapping_tooltip(*paragraphs: str) -> str:
    return "".join(f"<p>{escape(paragraph)}</p>" for paragraph in paragraphs if paragraph)
