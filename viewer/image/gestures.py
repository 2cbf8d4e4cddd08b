"""What a drag or the wheel does in an image pane."""

import math
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QTransform

from calcmap.core.imaging.geometry import Box, Point
from calcmap.core.marks.model import Region, Shape, as_points
from calcmap.viewer import theme
from calcmap.viewer.image.overlays import draw_region, draw_ruler
from calcmap.viewer.state import AppState
from calcmap.viewer.state.display import Tool
from calcmap.viewer.state.document import Document
from calcmap.viewer.state.viewport import to_millimetres
from calcmap.viewer.widgets.surface import WHEEL_NOTCH, WINDOW_DRAG_POINTS, Button, View

Modifier = Qt.KeyboardModifier
_SHAPES = {Tool.BOX: Shape.BOX, Tool.ELLIPSE: Shape.ELLIPSE, Tool.LASSO: Shape.LASSO}


def how_to_mark(tool: Tool) -> str:
    """One line, which is true with this tool in hand."""
    if tool in _SHAPES:
        return "To mark a cluster, drag round it. F finds clusters for you."
    return "To mark a cluster, drag round it with the right mouse button, or with Shift held. F finds clusters for you."


@dataclass
class Drag:
    document: Document
    tool: Tool | None  # None pans
    path: list[Point]  # in stored pixels

    @property
    def region(self) -> Region | None:
        if self.tool is Tool.LASSO:
            return Region(Shape.LASSO, as_points(self.path)) if len(self.path) > 2 else None
        if self.tool in _SHAPES:
            return Region.of(Box.between(*self.path[0], *self.path[-1]), _SHAPES[self.tool])
        return None

    def paint(self, painter: QPainter, to_screen: QTransform) -> None:
        if self.tool is Tool.RULER:
            draw_ruler(painter, self.document, self.path[0], self.path[-1], to_screen)
        elif region := self.region:
            draw_region(painter, region, to_screen, theme.ACCENT, dashed=True)


class ImageView(View):
    """Its unit is the millimetre, the way up that the image hangs."""

    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self.document: Document | None = None  # while its pixels are shown
        self.drag: Drag | None = None
        self.modifiers = Modifier.NoModifier  # as the button went down
        self._wheel_rest = 0
        self.sigRangeChangedManually.connect(self._share_the_move)

    def in_stored_pixels(self, point_mm: QPointF) -> Point:
        assert self.document
        stored = to_millimetres(self.document).inverted()[0].map(point_mm)
        return stored.x(), stored.y()

    def _share_the_move(self) -> None:
        if self.document:
            self._state.viewport.move(self.document, self.in_stored_pixels(self.centre), self.points_per_unit)

    def _tool_for(self, button: Button) -> Tool | None:
        """The right button, or Shift, draws with any tool in hand."""
        tool = self._state.display.look.tool
        if button == Button.MiddleButton or self.modifiers & Modifier.AltModifier:
            return None
        if button == Button.RightButton or self.modifiers & Modifier.ShiftModifier:
            tool = tool if tool in _SHAPES else Tool.BOX
        return None if self._state.marking.locked and tool in _SHAPES else tool

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        if event.isStart() and self.document:
            start = self.in_stored_pixels(self.mapToView(event.buttonDownPos()))
            self.drag = Drag(self.document, self._tool_for(event.button()), [start])
        if (drag := self.drag) is None:
            return
        if drag.tool is None:
            self.pan_with(event)
        elif drag.tool is Tool.WINDOW:
            self._window(drag.document, event.pos() - event.lastPos())
        else:
            drag.path.append(self.in_stored_pixels(self.mapToView(event.pos())))
        if event.isFinish():
            self.drag = None
            self._finish(drag)
        self.update()

    def _window(self, document: Document, step: QPointF) -> None:
        if (window := document.current_window) and document.shown and not step.isNull():
            # Down is darker, whichever way the file's values run.
            darker = -1 if document.shown.frame.grey.inverted != document.inverted else 1
            dragged = window.dragged(darker * step.y() / WINDOW_DRAG_POINTS, math.exp(step.x() / WINDOW_DRAG_POINTS))
            self._state.viewport.set_window(document, dragged)

    def _finish(self, drag: Drag) -> None:
        if drag.tool is Tool.RULER:
            self._state.viewport.add_ruler(drag.document, drag.path[0], drag.path[-1])
        elif region := drag.region:
            self._state.marking.draw(drag.document, region)
            self._state.images.activate(drag.document)

    def wheelEvent(self, event: Any, axis: int | None = None) -> None:
        if (document := self.document) is None or document.frame is None:
            return
        if document.image.frames.count == 1 or event.modifiers() & Modifier.ControlModifier:
            self.scale_limits = self._state.viewport.scale_limits
            super().wheelEvent(event)
        elif event.orientation() == Qt.Orientation.Vertical:
            self._wheel_rest -= event.delta()
            steps = int(self._wheel_rest / WHEEL_NOTCH)
            self._wheel_rest -= WHEEL_NOTCH * steps
            self._state.images.show_frame(document, document.frame + steps)
