"""One hung image."""

from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QTransform, QWheelEvent
from PySide6.QtWidgets import QWidget

from calcmap.viewer import theme
from calcmap.viewer.image.gestures import Drag, click, tool_for
from calcmap.viewer.image.overlays import draw_corners, draw_marks
from calcmap.viewer.image.renderer import Renderer
from calcmap.viewer.state import AppState
from calcmap.viewer.state.display import Tool
from calcmap.viewer.state.document import Document
from calcmap.viewer.state.viewport import pixel_mm
from calcmap.viewer.widgets.painting import draw_hint, painting, saved, use_pen
from calcmap.viewer.widgets.plane import wheel_factor

_DRAG_FROM_POINTS = 4
_LOUPE_SIDE = 240


class ImagePane(QWidget):
    def __init__(self, state: AppState, place: int) -> None:
        super().__init__()
        self._state, self._place = state, place
        self._renderer, self._loupe = Renderer(), Renderer(original_pixels=True)
        self._drag: Drag | None = None
        self._dragged = self._was_active = False
        self._pointer: QPointF | None = None
        self._wheel_rest = 0
        self.setMouseTracking(True)
        self.setMinimumSize(60, 120)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        state.changed.connect(self._refresh)
        state.viewport.changed.connect(self.update)

    @property
    def document(self) -> Document | None:
        return next(iter(self._state.images.hung[self._place : self._place + 1]), None)

    def cancel_drag(self) -> None:
        self._drag = None
        self.update()

    def _refresh(self) -> None:
        if self._drag and self._drag.document is not self.document:
            self._drag = None
        self.setCursor(
            Qt.CursorShape.ArrowCursor if self._state.display.look.tool is Tool.WINDOW else Qt.CursorShape.CrossCursor
        )
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self._place == 0:
            self._state.viewport.pane_size = QSizeF(self.size())

    def paintEvent(self, event: QPaintEvent) -> None:
        state, document, area = self._state, self.document, QRectF(self.rect())
        with painting(self) as painter:
            if document is None or document.shown is None or self._awaits_cover(document):
                painter.fillRect(self.rect(), theme.BLACK)
                draw_hint(painter, area, self._hint())
                return
            to_screen = state.viewport.transform(document)
            self._renderer.paint(painter, area, document, to_screen, state.display.look)
            if state.display.look.overlays:
                draw_marks(painter, state, document, to_screen)
            if self._drag and self._dragged:
                self._drag.paint(painter)
            draw_corners(painter, state, document, area.adjusted(9, 7, -9, -8))
            if state.display.look.loupe and self._pointer is not None:
                self._paint_loupe(painter, document, to_screen, self._pointer)
            if document is state.images.active and len(state.images.hung) > 1:
                painter.fillRect(QRectF(0, area.bottom() - 2, area.width(), 2), theme.ACCENT)

    def _awaits_cover(self, document: Document) -> bool:
        """The boxes that the user has drawn over names arrive with the image's saved marks."""
        return self._state.display.look.private and not (document.recalled or document.image.origin)

    def _hint(self) -> str:
        if self.document is None:
            return "Open a mammogram, or double-click a case on the atlas."
        loading = self.document.shown or self._state.worker.is_working_on(("load", self.document))
        return "Decoding…" if loading else "This image could not be shown."

    def _paint_loupe(self, painter: QPainter, document: Document, to_screen: QTransform, at: QPointF) -> None:
        """Twice the pane's zoom, and never less than one screen pixel for each stored one."""
        factor = max(2.0, 1 / (self._state.viewport.scale * min(pixel_mm(document)) * self.devicePixelRatioF()))
        magnified = to_screen * QTransform(factor, 0, 0, factor, at.x() * (1 - factor), at.y() * (1 - factor))
        glass = QRectF(at, at).adjusted(*(side * _LOUPE_SIDE / 2 for side in (-1, -1, 1, 1)))
        with saved(painter):
            painter.setClipRect(glass)
            self._loupe.paint(painter, glass, document, magnified, self._state.display.look)
        use_pen(painter, theme.DIM)
        painter.drawRect(glass)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (document := self.document) and document.shown and self._drag is None:
            self._was_active = document is self._state.images.active
            self._state.images.activate(document)
            self._drag, self._dragged = (
                Drag(self._state, document, tool_for(event, self._state), event.position()),
                False,
            )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._pointer = event.position()
        if self._drag and (
            self._dragged or (event.position() - self._drag.last).manhattanLength() >= _DRAG_FROM_POINTS
        ):
            self._dragged = True
            self._drag.move(event.position())
        if self._drag or self._state.display.look.loupe:
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        drag, self._drag = self._drag, None
        if drag and self._dragged:
            drag.finish()
        elif drag and self._was_active and event.button() == Qt.MouseButton.LeftButton:
            click(
                self._state,
                drag.document,
                event.position(),
                bool(event.modifiers() & Qt.KeyboardModifier.ControlModifier),
            )

    def wheelEvent(self, event: QWheelEvent) -> None:
        if (document := self.document) is None or document.frame is None:
            return
        if document.image.frames.count > 1 and not event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self._wheel_rest -= event.angleDelta().y()
            steps = int(self._wheel_rest / 120)
            self._wheel_rest -= 120 * steps
            self._state.images.show_frame(document, document.frame + steps)
        else:
            self._state.viewport.zoom_by(wheel_factor(event), document, event.position())

    def leaveEvent(self, event: QEvent) -> None:
        self._pointer = None
        self.update()
