"""Zoom, pan and window. All panes share one scale, so that sizes can be compared between them."""

import math
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QObject, QPointF, QRectF, QSizeF, Signal
from PySide6.QtGui import QTransform

from calcmap.core.imaging.geometry import Box, Point
from calcmap.core.imaging.greyscale import Voi
from calcmap.viewer.state.document import Document
from calcmap.viewer.state.images import Images

# Lays out an image of unknown spacing. No length is ever shown or measured from it.
_LAYOUT_PIXEL_MM = 0.1
# Scales are in points to a millimetre.
_LARGEST_SCALE = 400.0
OUTLINES_FROM = 5.0  # further out, the outlines would bury the cluster
_CLOSE_ENOUGH = 9.0, 13.0  # single calcifications can be told apart, and the breast round them is still in sight

Lesion = Sequence[tuple[Document, Box]]  # where it lies in each of its views


def pixel_mm(document: Document) -> Point:
    spacing = document.image.spacing
    return (spacing.x, spacing.y) if spacing else (_LAYOUT_PIXEL_MM, _LAYOUT_PIXEL_MM)


def to_millimetres(document: Document) -> QTransform:
    """From stored pixels to millimetres, the way up that the image hangs."""
    matrix = (document.shown.turn.matrix if document.shown else np.eye(2)) * pixel_mm(document)
    return QTransform(matrix[0, 0], matrix[1, 0], matrix[0, 1], matrix[1, 1], 0, 0)


def _in_mm(document: Document, box: Box) -> QRectF:
    return to_millimetres(document).mapRect(QRectF(box.x0 - 0.5, box.y0 - 0.5, box.width, box.height))


class Viewport(QObject):
    changed = Signal()

    def __init__(self, images: Images) -> None:
        super().__init__()
        self._images = images
        self._documents: list[Document] = []
        self.pane_size = QSizeF(600, 700)
        self._zoom: float | None = None
        self._height_mm: float | None = None
        # From `approach` until the user moves the view: the lesion, and the zoom that the user had chosen.
        self._approached: tuple[Lesion, float | None] | None = None
        images.hung_changed.connect(self._fit_other_images)

    @property
    def zoom(self) -> float | None:
        """Screen points to a millimetre. None: whatever fits."""
        return self.pane_size.height() / self._height_mm if self._height_mm else self._zoom

    @zoom.setter
    def zoom(self, zoom: float | None) -> None:
        self._zoom, self._height_mm, self._approached = zoom, None, None

    @property
    def chosen_zoom(self) -> float | None:
        """The user's own, whatever `approach` has made of it."""
        return self._approached[1] if self._approached else self.zoom

    def show_height(self, height_mm: float | None) -> None:
        """So much from the top of a pane to its bottom, whatever size the pane takes."""
        self.zoom, self._height_mm = None, height_mm and max(height_mm, 1.0)
        self.changed.emit()

    @property
    def scale(self) -> float:
        return self.zoom or self._fitting_scale

    @property
    def scale_limits(self) -> tuple[float, float]:
        return self._fitting_scale / 8, _LARGEST_SCALE

    @property
    def _fitting_scale(self) -> float:
        return min((self._scale_for(d, d.image.bounds) for d in self._images.hung), default=1.0)

    def _scale_for(self, document: Document, box: Box) -> float:
        size = _in_mm(document, box).size()
        return max(min(self.pane_size.width() / size.width(), self.pane_size.height() / size.height()), 1e-3)

    def centre_mm(self, document: Document, pane_width: float) -> QPointF:
        """What lies in the middle of its pane. Until an image is moved, it hangs back to back with the other breast."""
        centre = to_millimetres(document).map(QPointF(*document.centre or document.image.bounds.centre))
        if document.centre is None and len(self._images.hung) > 1:
            spare = (pane_width / self.scale - _in_mm(document, document.image.bounds).width()) / 2
            centre -= QPointF({"R": spare, "L": -spare}.get(document.image.side or "", 0), 0)
        return centre

    def resize(self, pane_size: QSizeF) -> None:
        self.pane_size = pane_size
        self.approach(self._approached[0]) if self._approached else self.changed.emit()

    def move(self, document: Document, centre: Point, scale: float) -> None:
        """The user has panned or zoomed one pane. Its image never leaves the pane's middle."""
        self.zoom = self.zoom if math.isclose(scale, self.scale) else scale
        document.centre = min(max(centre[0], 0), document.image.columns), min(max(centre[1], 0), document.image.rows)
        self.changed.emit()

    def zoom_by(self, factor: float) -> None:
        self.zoom = float(np.clip(self.scale * factor, *self.scale_limits))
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
        filling = self._scale_for(document, box)
        roomy = max(filling / room, min(filling / 1.1, OUTLINES_FROM))  # in a narrow pane, outlines come before room
        self.zoom = max(min(roomy, _LARGEST_SCALE / 8), self._fitting_scale)
        self.changed.emit()

    def approach(self, lesion: Lesion) -> None:
        """Show all of it, near enough for its outlines. It stays in sight while the panes change their size."""
        chosen = self.chosen_zoom
        filling = min(self._scale_for(*view) for view in lesion)
        scale = min(max(chosen or 0, float(np.clip(filling / 2, *_CLOSE_ENOUGH))), filling / 1.15)
        self.zoom = scale if scale > self._fitting_scale else None
        for document, box in lesion:
            document.centre = self._centre_near(document, box) if self.zoom else None
        self._approached = lesion, chosen
        self.changed.emit()

    def keep_in_sight(self, lesion: Lesion) -> None:
        """The view moves only if it must."""
        if not all(self._shows(*view) for view in lesion):
            self.approach(lesion)
        elif self._approached:
            self._approached = lesion, self.chosen_zoom

    def step_back(self) -> None:
        """Undo `approach`, unless the user has moved the view since."""
        if self._approached and (chosen := self.chosen_zoom):
            self.zoom = chosen
            self.changed.emit()
        elif self._approached:
            self.fit()

    def _shows(self, document: Document, box: Box) -> bool:
        seen = QRectF(QPointF(), self.pane_size / self.scale)
        seen.moveCenter(self.centre_mm(document, self.pane_size.width()))
        return seen.contains(_in_mm(document, box))

    def _centre_near(self, document: Document, box: Box) -> Point:
        """As near the box's centre as leaves no black beside the image."""
        seen = to_millimetres(document).inverted()[0].mapRect(QRectF(QPointF(), self.pane_size / self.scale))
        whole = np.array([document.image.columns, document.image.rows])
        margin = np.minimum(whole, (seen.width(), seen.height())) / 2
        x, y = np.clip(box.centre, margin - 0.5, whole - margin - 0.5).tolist()
        return x, y

    def fit(self) -> None:
        self.zoom = None
        for document in self._images.documents:
            document.centre = None
        self.changed.emit()

    def reset(self) -> None:
        """The first view, exactly."""
        for document in self._images.hanging:
            document.window, document.inverted, document.rulers = None, False, ()
        self.fit()

    def set_window(self, document: Document, window: Voi) -> None:
        document.window = window
        self.changed.emit()

    def invert(self) -> None:
        inverted = not (self._images.active and self._images.active.inverted)
        for document in self._images.hanging:
            document.inverted = inverted
        self.changed.emit()

    def add_ruler(self, document: Document, start: Point, end: Point) -> None:
        document.rulers += ((start, end),)
        self.changed.emit()

    def _fit_other_images(self) -> None:
        if self._documents is not self._images.documents:
            self._documents, self.zoom = self._images.documents, None
        elif self._images.hung_by_hand:
            self.step_back()
