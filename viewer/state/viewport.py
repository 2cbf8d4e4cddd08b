"""Zoom, pan and window. All panes share one scale, so that sizes can be compared between them."""

import numpy as np
from PySide6.QtCore import QObject, QPointF, QSizeF, Signal
from PySide6.QtGui import QTransform

from calcmap.core.imaging.geometry import Box, Point
from calcmap.core.imaging.greyscale import Voi
from calcmap.viewer.state.document import Document
from calcmap.viewer.state.images import Images

# Lays out an image of unknown spacing. No length is ever shown or measured from it.
_LAYOUT_PIXEL_MM = 0.1
_LARGEST_SCALE = 400.0
OUTLINES_FROM = 5.0  # points to a millimetre; further out, the outlines would bury the cluster


def pixel_mm(document: Document) -> Point:
    spacing = document.image.spacing
    return (spacing.x, spacing.y) if spacing else (_LAYOUT_PIXEL_MM, _LAYOUT_PIXEL_MM)


def _to_millimetres(document: Document) -> QTransform:
    """From stored pixels to millimetres, the way up that the image hangs."""
    matrix = (document.shown.turn.matrix if document.shown else np.eye(2)) * pixel_mm(document)
    return QTransform(matrix[0, 0], matrix[1, 0], matrix[0, 1], matrix[1, 1], 0, 0)


def _size_mm(document: Document, box: Box) -> QSizeF:
    diagonal = _to_millimetres(document).map(QPointF(box.width, box.height))
    return QSizeF(abs(diagonal.x()), abs(diagonal.y()))


class Viewport(QObject):
    changed = Signal()

    def __init__(self, images: Images) -> None:
        super().__init__()
        self._images = images
        self._documents: list[Document] = []
        self.pane_size = QSizeF(600, 700)
        self._zoom: float | None = None
        self._height_mm: float | None = None
        images.hung_changed.connect(self._fit_other_images)

    @property
    def zoom(self) -> float | None:
        """Screen points to a millimetre. None: whatever fits."""
        return self.pane_size.height() / self._height_mm if self._height_mm else self._zoom

    @zoom.setter
    def zoom(self, zoom: float | None) -> None:
        self._zoom, self._height_mm = zoom, None

    def show_height(self, height_mm: float | None) -> None:
        """So much from the top of a pane to its bottom, whatever size the pane takes."""
        self._zoom, self._height_mm = None, height_mm and max(height_mm, 1.0)
        self.changed.emit()

    @property
    def scale(self) -> float:
        return self.zoom or self._fitting_scale

    @property
    def _fitting_scale(self) -> float:
        return min((self._scale_for(_size_mm(d, d.image.bounds)) for d in self._images.hung), default=1.0)

    def _scale_for(self, size_mm: QSizeF) -> float:
        return max(min(self.pane_size.width() / size_mm.width(), self.pane_size.height() / size_mm.height()), 1e-3)

    def transform(self, document: Document) -> QTransform:
        """From stored pixels to the points of its pane."""
        x, y = document.centre or document.image.bounds.centre
        middle = QPointF(self.pane_size.width() / 2, self.pane_size.height() / 2)
        if document.centre is None and len(self._images.hung) > 1:
            spare = (self.pane_size.width() - _size_mm(document, document.image.bounds).width() * self.scale) / 2
            middle += QPointF({"R": spare, "L": -spare}.get(document.image.side or "", 0), 0)
        return (
            QTransform.fromTranslate(-x, -y)
            * _to_millimetres(document)
            * QTransform.fromScale(self.scale, self.scale)
            * QTransform.fromTranslate(middle.x(), middle.y())
        )

    def to_image(self, document: Document, point: QPointF) -> Point:
        stored = self.transform(document).inverted()[0].map(point)
        return stored.x(), stored.y()

    def pan(self, document: Document, by: QPointF) -> None:
        x, y = self.to_image(document, QPointF(self.pane_size.width() / 2, self.pane_size.height() / 2) - by)
        document.centre = min(max(x, 0), document.image.columns), min(max(y, 0), document.image.rows)
        self.changed.emit()

    def zoom_by(self, factor: float, document: Document | None = None, about: QPointF | None = None) -> None:
        fixed = self.to_image(document, about) if document and about is not None else None
        self.zoom = min(max(self.scale * factor, self._fitting_scale / 8), _LARGEST_SCALE)
        if document and fixed and about is not None:
            self.pan(document, about - self.transform(document).map(QPointF(*fixed)))
        self.changed.emit()

    def zoom_to(self, scale: float) -> None:
        """About the chosen cluster, where there is one."""
        if (document := self._images.active) and document.cluster and document.centre is None:
            document.centre = document.cluster.box.centre
        self.zoom = scale
        self.changed.emit()

    def show_outlines_at(self, document: Document, point: Point) -> None:
        document.centre, self.zoom = point, 2 * OUTLINES_FROM
        self.changed.emit()

    def show_box(self, document: Document, box: Box, room: float = 3.5) -> None:
        document.centre = box.centre
        filling = self._scale_for(_size_mm(document, box))
        roomy = max(filling / room, min(filling / 1.1, OUTLINES_FROM))  # in a narrow pane, outlines come before room
        self.zoom = max(min(roomy, _LARGEST_SCALE / 8), self._fitting_scale)
        self.changed.emit()

    def fit(self) -> None:
        self.zoom = None
        for document in self._images.documents:
            document.centre = None
        self.changed.emit()

    def reset(self) -> None:
        """The first view, exactly."""
        for document in self._images.hung:
            document.window, document.inverted, document.rulers = None, False, ()
        self.fit()

    def set_window(self, document: Document, window: Voi) -> None:
        document.window = window
        self.changed.emit()

    def invert(self) -> None:
        inverted = not (self._images.active and self._images.active.inverted)
        for document in self._images.hung:
            document.inverted = inverted
        self.changed.emit()

    def add_ruler(self, document: Document, start: Point, end: Point) -> None:
        document.rulers += ((start, end),)
        self.changed.emit()

    def _fit_other_images(self) -> None:
        if self._documents is not self._images.documents:
            self._documents, self.zoom = self._images.documents, None
