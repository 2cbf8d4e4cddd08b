"""One hung image."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QTransform
from PySide6.QtWidgets import QGraphicsItem, QGraphicsRectItem

from calcmap.core.imaging.geometry import Box
from calcmap.core.marks.model import Cluster
from calcmap.core.teaching.stages import Stage
from calcmap.viewer import theme
from calcmap.viewer.image.corners import draw_corners
from calcmap.viewer.image.gestures import ImageView, Modifier
from calcmap.viewer.image.handles import SHOWN_FROM_POINTS, RegionHandles
from calcmap.viewer.image.items import Layer, Target, rectangle
from calcmap.viewer.image.overlays import MarkPainter, draw_region
from calcmap.viewer.image.renderer import Renderer
from calcmap.viewer.state import AppState
from calcmap.viewer.state.display import Tool
from calcmap.viewer.state.document import Document
from calcmap.viewer.state.viewport import OUTLINES_FROM, pixel_mm, to_millimetres
from calcmap.viewer.widgets.painting import draw_hint, saved, use_pen
from calcmap.viewer.widgets.surface import Surface

Cursor = Qt.CursorShape
_LOUPE_SIDE = 240
_CLICK_REACH_POINTS = 3


class ImagePane(Surface):
    """The state's `Viewport` says where it looks, as all panes share one scale and a lesson saves it."""

    view: ImageView

    def __init__(self, state: AppState, place: int) -> None:
        super().__init__(ImageView(state), ground=None)  # the renderer paints every pixel
        self._state, self._place = state, place
        self._renderer, self._loupe, self._marks = Renderer(), Renderer(original_pixels=True), MarkPainter(state)
        self._pointer: QPointF | None = None
        self._image = QGraphicsRectItem()  # the parent of all that lies in stored pixels
        self._image.setFlag(QGraphicsItem.GraphicsItemFlag.ItemHasNoContents)
        self.view.addItem(self._image, ignoreBounds=True)
        self._layers = Layer(self._image, self._paint_pixels), Layer(self._image, self._paint_marks)
        self._targets: list[Target] = []
        self.handles = RegionHandles(self._image)
        self._held: Cluster | None = None  # by the handles
        self.setMinimumSize(60, 120)
        self.handles.sigRegionChangeFinished.connect(self._reshape)
        self.view.clicked.connect(self._click_beside_marks)
        self.view.double_clicked.connect(self._double_click)
        self.view.sigResized.connect(self._resized)
        state.changed.connect(self._refresh)
        state.viewport.changed.connect(self._follow_viewport)

    @property
    def document(self) -> Document | None:
        return next(iter(self._state.images.hung[self._place : self._place + 1]), None)

    @property
    def to_screen(self) -> QTransform:
        """From stored pixels to the points of the pane."""
        return self._image.transform() * self.view.to_screen

    def cancel_drag(self) -> None:
        self.view.drag = None
        self.handles.let_go()
        self.viewport().update()

    def _resized(self) -> None:
        if self._place == 0:
            self._state.viewport.resize(self.view.size())
        else:
            self._follow_viewport()

    def _refresh(self) -> None:
        document = self.document
        shown = document if document and document.shown and not self._awaits_cover(document) else None
        if not (document or self.view.document):  # a pane that is not in use
            return
        if shown is not self.view.document:
            self.cancel_drag()
            self.view.document, self._held = shown, None
        cursor = Cursor.ArrowCursor if self._state.display.look.tool is Tool.WINDOW else Cursor.CrossCursor
        self._layers[-1].setCursor(cursor)  # an item's, as the view would bring back an earlier one after a target's
        self._place_targets()
        self._follow_viewport()
        self._hold_the_cluster()
        self.viewport().update()

    def _awaits_cover(self, document: Document) -> bool:
        """The boxes that the user has drawn over names arrive with the image's saved marks."""
        return self._state.display.look.private and not (document.recalled or document.image.origin)

    def _follow_viewport(self) -> None:
        if document := self.view.document:
            viewport = self._state.viewport
            self._image.setTransform(to_millimetres(document))
            centre, scale = viewport.centre_mm(document, self.view.width()), viewport.scale
            if centre != self.view.centre or not math.isclose(scale, self.view.points_per_unit):
                self.view.look_at(centre, scale)
            self._show_handles()
            self.viewport().update()

    # The marks under the mouse

    def _clusters_in_sight(self) -> list[Cluster]:
        """Marks that cannot be seen are never changed."""
        document, display = self.view.document, self._state.display
        if not (document and document.shown and display.look.overlays and display.reveals(Stage.CALCIFICATIONS)):
            return []
        return [cluster for cluster in document.clusters if cluster.frame == document.shown.index]

    def _clickable(self) -> Iterator[tuple[Box, Callable[[Any], object], bool, Cursor]]:
        if (document := self.view.document) is None or not self._state.display.look.overlays:
            return
        for number, proposal in document.proposals.items():
            yield proposal.box, partial(self._take_proposal, document, number), True, Cursor.PointingHandCursor
        for cluster in self._clusters_in_sight():
            if cluster is document.cluster and document is self._state.images.active:
                yield cluster.box, self._click_in_cluster, True, Cursor.CrossCursor
            else:
                yield cluster.box, partial(self._choose, document, cluster), False, Cursor.PointingHandCursor

    def _place_targets(self) -> None:
        """Targets are hidden and used again, as taking an item from the scene during its own click is not safe."""
        wanted = list(self._clickable())
        self._targets += [Target(self._image) for _ in range(len(wanted) - len(self._targets))]
        for target, placing in zip(self._targets, wanted, strict=False):
            target.place(*placing)
        for target in self._targets[len(wanted) :]:
            target.hide()

    def _take_proposal(self, document: Document, number: int, _: Any) -> None:
        self._state.marking.accept(document, number)
        self._state.images.activate(document)

    def _choose(self, document: Document, cluster: Cluster, _: Any) -> None:
        self._state.marking.choose(document, document.clusters.index(cluster))
        self._state.images.activate(document)

    def _click_in_cluster(self, event: Any) -> None:
        self._toggle(self.view.mapSceneToView(event.scenePos()))

    def _click_beside_marks(self, point_mm: QPointF) -> None:
        if (document := self.view.document) is None:
            return
        if document is not self._state.images.active:
            self._state.images.activate(document)
        elif self.view.modifiers & Modifier.ControlModifier and document.cluster in self._clusters_in_sight():
            self._toggle(point_mm)

    def _double_click(self, point_mm: QPointF) -> None:
        images = self._state.images
        if self.view.modifiers:
            self._click_beside_marks(point_mm)
        elif self.view.document:
            images.toggle_alone(self.view.document)

    def _toggle(self, point_mm: QPointF) -> None:
        state, document = self._state, self.view.document
        if document is None or state.marking.locked or not state.display.look.outlines:
            return
        if state.viewport.scale >= OUTLINES_FROM:
            state.marking.toggle(self.view.in_stored_pixels(point_mm), _CLICK_REACH_POINTS / state.viewport.scale)
        else:
            state.viewport.show_outlines_at(document, self.view.in_stored_pixels(point_mm))

    def _hold_the_cluster(self) -> None:
        state, document = self._state, self.view.document
        cluster = document.cluster if document and document is state.images.active else None
        editable = state.display.look.handles and not state.marking.locked and state.display.look.tool is not Tool.RULER
        if not (cluster and editable and cluster in self._clusters_in_sight()):
            self._held = None
        elif not (self.handles.dragged or state.marking.pending):  # or they would jump back until the edit is done
            self._held = cluster
            self.handles.hold(cluster.region)
        self._show_handles()

    def _show_handles(self) -> None:
        size = self.to_screen.mapRect(rectangle(self._held.region.box)).size() if self._held else None
        self.handles.setVisible(size is not None and max(size.width(), size.height()) >= SHOWN_FROM_POINTS)

    def _reshape(self) -> None:
        if self.view.document and self._held:
            self._state.marking.reshape(self.view.document, self._held, self.handles.region)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.view.modifiers = event.modifiers()
        self.handles.setEnabled(not event.modifiers())  # Shift draws and Alt pans, even from a handle
        super().mousePressEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        super().mouseReleaseEvent(event)
        self.handles.setEnabled(True)
        self._hold_the_cluster()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        super().mouseMoveEvent(event)
        if self._state.display.look.loupe:
            self.viewport().update()

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        super().leaveEvent(event)
        self.viewport().update()

    # Painting

    def _paint_pixels(self, painter: QPainter) -> None:
        if document := self.view.document:
            self._renderer.paint(painter, QRectF(self.rect()), document, self.to_screen, self._state.display.look)

    def _paint_marks(self, painter: QPainter) -> None:
        if (document := self.view.document) and self._state.display.look.overlays:
            self._marks.paint(painter, QRectF(self.rect()), document, self.to_screen)
        if self.view.drag:
            self.view.drag.paint(painter, self.to_screen)
        moved = self.handles.dragged or self._state.marking.pending
        if self._held and moved and self.handles.region != self._held.region:
            draw_region(painter, self.handles.region, self.to_screen, theme.ACCENT, dashed=True)

    def drawForeground(self, painter: QPainter, _: QRectF) -> None:
        state, document, area = self._state, self.view.document, QRectF(self.rect())
        if document is None:
            painter.fillRect(area, theme.BLACK)
            draw_hint(painter, area, self._hint())
            return
        draw_corners(painter, state, document, area.adjusted(9, 7, -9, -8))
        if state.display.look.loupe and self._pointer is not None:
            self._paint_loupe(painter, document, self._pointer)
        if document is state.images.active and len(state.images.hung) > 1:
            painter.fillRect(QRectF(0, area.bottom() - 2, area.width(), 2), theme.ACCENT)

    def _hint(self) -> str:
        if self.document is None:
            return ""
        loading = self.document.shown or self._state.worker.is_working_on(("load", self.document))
        return "Decoding…" if loading else "This image could not be shown."

    def _paint_loupe(self, painter: QPainter, document: Document, at: QPointF) -> None:
        """Twice the pane's zoom, and never less than one screen pixel for each stored one."""
        factor = max(2.0, 1 / (self._state.viewport.scale * min(pixel_mm(document)) * self.devicePixelRatioF()))
        magnified = self.to_screen * QTransform(factor, 0, 0, factor, at.x() * (1 - factor), at.y() * (1 - factor))
        glass = QRectF(at, at).adjusted(*(side * _LOUPE_SIDE / 2 for side in (-1, -1, 1, 1)))
        with saved(painter):
            painter.setClipRect(glass)
            self._loupe.paint(painter, glass, document, magnified, self._state.display.look)
        for colour, width in ((theme.BLACK, 3), (theme.TEXT, 1)):
            use_pen(painter, colour, width)
            painter.drawRect(glass)
