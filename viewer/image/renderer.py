"""A document's pixels, windowed, for one rectangle of the screen."""

from functools import lru_cache

import numpy as np
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QImage, QPainter, QPainterPath, QRegion, QTransform

from calcmap.core.arrays import Array
from calcmap.core.imaging.greyscale import GreyScale, Voi
from calcmap.core.imaging.pyramid import Pyramid, enhanced
from calcmap.core.imaging.shown import Cover
from calcmap.core.opencv.filters import looked_up
from calcmap.viewer import theme
from calcmap.viewer.qt import density, polygon
from calcmap.viewer.state.display import Look
from calcmap.viewer.state.document import Document
from calcmap.viewer.state.viewport import pixel_mm
from calcmap.viewer.widgets.painting import saved


@lru_cache(maxsize=8)
def _table(grey: GreyScale, window: Voi, inverted: bool) -> Array:
    return grey.display_table(window, inverted)


def _blacken(painter: QPainter, area: QRectF, spared: QRectF) -> None:
    """All but what the picture will surely cover, however its edges are rounded."""
    bare = QRegion(area.toAlignedRect()) - QRegion(spared.intersected(area).toAlignedRect().adjusted(2, 2, -2, -2))
    with saved(painter):
        painter.setClipRegion(bare, Qt.ClipOperation.IntersectClip)
        painter.fillRect(area.toAlignedRect(), theme.BLACK)


class Renderer:
    """Keeps the last samples and greys, so that windowing only looks up, and an overlay's change only copies."""

    def __init__(self, original_pixels: bool = False) -> None:
        self._original_pixels = original_pixels
        self._view: object = None
        self._codes: Array = np.zeros(0)
        self._greys = self._table = self._codes

    def paint(self, painter: QPainter, area: QRectF, document: Document, to_screen: QTransform, look: Look) -> None:
        shown, window, image = document.shown, document.current_window, document.image
        if shown is None or window is None:
            return
        ratio = density(painter)
        to_device = to_screen * QTransform.fromScale(ratio, ratio)
        extent = QRectF(-0.5, -0.5, image.columns, image.rows)
        pixels = to_device.mapRect(extent).intersected(QTransform.fromScale(ratio, ratio).mapRect(area)).toRect()
        _blacken(painter, area, spared=to_screen.mapRect(extent))
        if pixels.isEmpty():
            return
        if self._view != (view := (shown.frame.grey, shown.index, to_device, pixels, look.enhanced)):
            back = QTransform.fromTranslate(pixels.x() + 0.5, pixels.y() + 0.5) * to_device.inverted()[0]
            matrix = np.array([[back.m11(), back.m21(), back.dx()], [back.m12(), back.m22(), back.dy()]])
            if all(abs(abs(across) + abs(down) - 1) < 1e-5 for across, down, _ in matrix.tolist()):
                matrix = np.rint(matrix)  # at 1:1, a fraction of a pixel would blur every speck
            pyramid = Pyramid(shown.pyramid.levels[:1], shown.pyramid.step) if self._original_pixels else shown.pyramid
            self._codes = pyramid.sample(matrix, (pixels.width(), pixels.height()))
            if look.enhanced:
                step_mm = np.abs(matrix[0, :2]).max() * pixel_mm(document)[0]
                self._codes = enhanced(self._codes, shown.frame.grey.is_air(self._codes), step_mm)
            self._view, self._table = view, np.zeros(0)
        self._draw(painter, pixels, _table(shown.frame.grey, window, document.inverted))
        if document.inverted and (tissue := shown.tissue(image)) is not None:
            # White air would dazzle. It is drawn as it was, and not blacked out, so that no tissue can be hidden.
            with saved(painter):
                painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
                painter.setClipPath(_outside(tissue, extent, to_screen), Qt.ClipOperation.IntersectClip)
                self._draw(painter, pixels, _table(shown.frame.grey, window, False))
        if look.private:
            _hide(painter, shown.cover(image), extent, to_screen)

    def _draw(self, painter: QPainter, pixels: QRect, table: Array) -> None:
        if table is not self._table:
            self._greys, self._table = looked_up(table, self._codes), table
        width, ratio = pixels.width(), density(painter)
        picture = QImage(self._greys.data, width, pixels.height(), width, QImage.Format.Format_Grayscale8)
        picture.setDevicePixelRatio(ratio)
        painter.drawImage(pixels.topLeft().toPointF() / ratio, picture)


def _outside(outlines: list[Array], extent: QRectF, to_screen: QTransform) -> QPainterPath:
    outside = QPainterPath()
    outside.setFillRule(Qt.FillRule.OddEvenFill)
    outside.addRect(to_screen.mapRect(extent.adjusted(-2, -2, 2, 2)).adjusted(-2, -2, 2, 2))
    for outline in outlines:
        outside.addPolygon(to_screen.map(polygon(outline)))
        outside.closeSubpath()
    return outside


def _hide(painter: QPainter, cover: Cover, extent: QRectF, to_screen: QTransform) -> None:
    if cover.breasts is not None:
        painter.fillPath(_outside(cover.breasts, extent, to_screen), theme.BLACK)
    for box in cover.text:
        covered = to_screen.mapRect(QRectF(box.x0 - 0.5, box.y0 - 0.5, box.width, box.height))
        painter.fillRect(covered.adjusted(-1, -1, 1, 1), theme.BLACK)  # shrinking spreads a letter a little
