"""The handles that move and resize the chosen cluster's region."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ROI import Handle
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QGraphicsItem

from calcmap.core.imaging.geometry import Box
from calcmap.core.marks.model import Region, Shape, as_points
from calcmap.viewer import theme
from calcmap.viewer.widgets.painting import use_pen

SHOWN_FROM_POINTS = 30  # on a smaller region the handles would bury the cluster
_REACH_POINTS = 9


class _Grip(Handle):  # type: ignore[misc]
    """A square resizes, and a disc moves. It takes only a drag, so a click beside it still reaches the cluster."""

    def __init__(self, parent: pg.ROI, moves: bool) -> None:
        self._moves, self._hovered = moves, False
        super().__init__(_REACH_POINTS, typ="r", parent=parent)  # "r" makes its reach round
        self.setCursor(Qt.CursorShape.SizeAllCursor if moves else Qt.CursorShape.PointingHandCursor)

    def buildMenu(self) -> None:
        """pyqtgraph's menu has no parent, and Python could free it on a worker's thread."""

    def hoverEvent(self, event: Any) -> None:
        self._hovered = not event.isExit()
        self.update()

    def paint(self, painter: QPainter, *_: Any) -> None:
        centre = painter.worldTransform().map(QPointF())
        painter.resetTransform()
        use_pen(painter, theme.BLACK)
        painter.setBrush(theme.LIT if self._hovered else theme.ACCENT)
        if not self._moves:
            painter.drawRect(QRectF(centre, centre).adjusted(-3.5, -3.5, 3.5, 3.5))
            return
        painter.drawEllipse(centre, 6.5, 6.5)
        for arm in (QPointF(4, 0), QPointF(0, 4)):
            painter.drawLine(centre - arm, centre + arm)


class RegionHandles(pg.ROI):  # type: ignore[misc]
    """Only its handles take the mouse: a drag inside the region still does what the tool in hand does."""

    def __init__(self, parent: QGraphicsItem) -> None:
        super().__init__((0, 0), parent=parent, movable=False, rotatable=False)
        self._held = Region.of(Box(0, 0, 1, 1))
        for x, y in ((0, 0), (1, 0), (1, 1), (0, 1)):
            self.addScaleHandle((x, y), (1 - x, 1 - y), item=_Grip(self, moves=False))
        self.addTranslateHandle((0.5, 1), item=_Grip(self, moves=True))
        self.hide()

    @property
    def dragged(self) -> bool:
        return any(grip.isMoving for grip in self.getHandles())

    @property
    def region(self) -> Region:
        """The one that it holds, stretched to where the handles are now."""
        box = self._held.box
        shares = (np.array(self._held.points) - (box.x0, box.y0)) / _span(box)
        points = shares * tuple(self.size()) + tuple(self.pos())
        if self._held.shape is Shape.LASSO:
            return Region(Shape.LASSO, as_points(points))
        return Region.of(Box.between(*points.ravel().tolist()), self._held.shape)

    def hold(self, region: Region) -> None:
        self._held = region
        self.setPos((region.box.x0, region.box.y0), update=False)
        self.setSize(_span(region.box), finish=False)
        for grip in self.getHandles():
            grip.viewTransformChanged()  # its reach in stored pixels depends on the image, too

    def let_go(self) -> None:
        """The drag ends, and changes nothing."""
        for grip in self.getHandles():
            grip.isMoving = False
        self.hold(self._held)

    def paint(self, *_: Any) -> None:
        """The region is drawn with the other marks."""


def _span(box: Box) -> tuple[int, int]:
    return max(box.x1 - box.x0, 1), max(box.y1 - box.y0, 1)
