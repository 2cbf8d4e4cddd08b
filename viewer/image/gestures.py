"""What a drag or a click in an image pane does."""

import math
from dataclasses import dataclass, field

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter

from calcmap.core.imaging.geometry import Box, Point
from calcmap.core.marks.model import Region, Shape, as_points
from calcmap.core.teaching.stages import Stage
from calcmap.viewer import theme
from calcmap.viewer.image.overlays import draw_region, draw_ruler
from calcmap.viewer.state import AppState
from calcmap.viewer.state.display import Tool
from calcmap.viewer.state.document import Document
from calcmap.viewer.state.viewport import OUTLINES_FROM

_SHAPES = {Tool.BOX: Shape.BOX, Tool.ELLIPSE: Shape.ELLIPSE, Tool.LASSO: Shape.LASSO}
_WINDOW_DRAG_POINTS = 350  # moves the window by its width, or widens it by a factor of e
_CLICK_REACH_POINTS = 3


def tool_for(event: QMouseEvent, state: AppState) -> Tool | None:
    """None pans. The right button, or Shift, draws with any tool in hand."""
    tool = state.display.look.tool
    if event.button() == Qt.MouseButton.MiddleButton or event.modifiers() & Qt.KeyboardModifier.AltModifier:
        return None
    if event.button() == Qt.MouseButton.RightButton or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
        tool = tool if tool in _SHAPES else Tool.BOX
    return None if state.marking.locked and tool in _SHAPES else tool


@dataclass
class Drag:
    state: AppState
    document: Document
    tool: Tool | None
    last: QPointF
    path: list[Point] = field(default_factory=list)  # in stored pixels

    def __post_init__(self) -> None:
        self.path.append(self.state.viewport.to_image(self.document, self.last))

    def move(self, position: QPointF) -> None:
        step, self.last = position - self.last, position
        if self.tool is None:
            self.state.viewport.pan(self.document, step)
        elif self.tool is not Tool.WINDOW:
            self.path.append(self.state.viewport.to_image(self.document, position))
        elif (window := self.document.current_window) and self.document.shown:
            # Down is darker, whichever way the file's values run.
            darker = -1 if self.document.shown.frame.grey.inverted != self.document.inverted else 1
            dragged = window.dragged(darker * step.y() / _WINDOW_DRAG_POINTS, math.exp(step.x() / _WINDOW_DRAG_POINTS))
            self.state.viewport.set_window(self.document, dragged)

    def finish(self) -> None:
        if self.tool is Tool.RULER:
            self.state.viewport.add_ruler(self.document, self.path[0], self.path[-1])
        elif region := self._region():
            self.state.marking.draw(self.document, region)

    def paint(self, painter: QPainter) -> None:
        to_screen = self.state.viewport.transform(self.document)
        if self.tool is Tool.RULER:
            draw_ruler(painter, self.document, self.path[0], self.path[-1], to_screen)
        elif region := self._region():
            draw_region(painter, region, to_screen, theme.ACCENT, dashed=True)

    def _region(self) -> Region | None:
        if self.tool is Tool.LASSO:
            return Region(Shape.LASSO, as_points(self.path)) if len(self.path) > 2 else None
        return (
            Region.of(Box.between(*self.path[0], *self.path[-1]), _SHAPES[self.tool]) if self.tool in _SHAPES else None
        )


def click(state: AppState, document: Document, position: QPointF, anywhere: bool) -> None:
    """Take a proposal, choose another cluster, or add or remove a calcification of the chosen one."""
    if not (state.display.look.overlays and state.display.reveals(Stage.CALCIFICATIONS) and document.shown):
        return  # never change marks that cannot be seen
    point, chosen = state.viewport.to_image(document, position), document.cluster
    here = [cluster for cluster in document.clusters if cluster.frame == document.shown.index]
    under = [cluster for cluster in here if cluster.region.contains(point) or Region.of(cluster.box).contains(point)]
    if proposal := next((p for p in document.proposals if Region.of(p.box).contains(point)), None):
        state.marking.accept(document, proposal)
    elif chosen in under or (anywhere and chosen in here):
        _toggle(state, document, point)
    elif under:
        state.marking.choose(document, document.clusters.index(under[0]))


def _toggle(state: AppState, document: Document, point: Point) -> None:
    if state.marking.locked or not state.display.look.outlines:
        return
    if state.viewport.scale >= OUTLINES_FROM:
        state.marking.toggle(point, _CLICK_REACH_POINTS / state.viewport.scale)
    else:
        state.viewport.show_outlines_at(document, point)
