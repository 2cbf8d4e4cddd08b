"""What every picture that zooms and pans is built on: the mammogram, the map, the atlas and the comparison."""

import math
import sys
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QTransform
from PySide6.QtWidgets import QGraphicsItem, QGraphicsScene, QGraphicsView

from calcmap.viewer import theme

Button = Qt.MouseButton
WHEEL_NOTCH = 120  # Qt's units for one notch of a wheel
WINDOW_DRAG_POINTS = 350  # moves the window by its width, or widens it by a factor of e
_ZOOM_PER_NOTCH = 1.2

# By default pyqtgraph drops a move of the mouse that comes within 10 ms of the last, and may so lose a drag's end.
pg.setConfigOptions(mouseRateLimit=0, imageAxisOrder="row-major")
# It would also make a mere warning of any fault in a click or a drag, and the user would never hear of it.
pg.debug.printExc = lambda *_, **__: sys.excepthook(*sys.exc_info())


class View(pg.ViewBox):  # type: ignore[misc]
    """Square units, with y downwards. The wheel zooms about the pointer, and a drag with `pan_buttons` pans.

    Its signal `sigRangeChangedManually` tells of the user's moves, and `sigRangeChanged` of all.
    """

    clicked = Signal(QPointF)  # the left button, where no item took the click; in the view's units
    double_clicked = Signal(QPointF)

    def __init__(self, pan_buttons: Button = Button.LeftButton | Button.MiddleButton) -> None:
        super().__init__(lockAspect=True, invertY=True, enableMenu=False, defaultPadding=0.0)
        self.pan_buttons = pan_buttons
        self.scale_limits = 0.0, math.inf  # how far the wheel goes, in points to a unit
        self.disableAutoRange()
        self.setFlag(QGraphicsItem.GraphicsItemFlag.ItemIsFocusable, False)  # the keys are the window's

    @property
    def points_per_unit(self) -> float:
        return float(max(self.height(), 1) / self.viewRect().height())

    @property
    def centre(self) -> QPointF:
        return QPointF(self.viewRect().center())

    @property
    def to_screen(self) -> QTransform:
        """From the view's units to the points of the widget."""
        return QTransform(self.childTransform() * self.sceneTransform())

    def look_at(self, centre: QPointF, points_per_unit: float) -> None:
        wanted = QRectF(0, 0, max(self.width(), 1) / points_per_unit, max(self.height(), 1) / points_per_unit)
        wanted.moveCenter(centre)
        self.setRange(wanted, padding=0)

    def zoom_by(self, factor: float, about: QPointF | None = None) -> None:
        """As the user's own move. The point `about`, in the view's units, stays where it is on the screen."""
        now, (furthest, closest) = self.points_per_unit, self.scale_limits
        wanted = min(max(now * factor, min(furthest, now)), max(closest, now))
        fixed = self.centre if about is None else about
        self.look_at(fixed + (self.centre - fixed) * (now / wanted), wanted)
        self.sigRangeChangedManually.emit([True, True])

    def wheelEvent(self, event: Any, axis: int | None = None) -> None:
        event.accept()
        if event.orientation() == Qt.Orientation.Vertical:
            self.zoom_by(_ZOOM_PER_NOTCH ** (event.delta() / WHEEL_NOTCH), self.mapToView(event.pos()))

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if event.button() & self.pan_buttons:
            self.pan_with(event)

    def pan_with(self, event: Any) -> None:
        """One step of pyqtgraph's drag, whichever button is down."""
        event.accept()
        self.translateBy(self.mapToView(event.lastPos()) - self.mapToView(event.pos()))
        self.sigRangeChangedManually.emit([True, True])

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Button.LeftButton:
            event.accept()
            (self.double_clicked if event.double() else self.clicked).emit(self.mapToView(event.pos()))


class Surface(pg.GraphicsView):  # type: ignore[misc]
    """A dark widget that one `View` fills. Items go into `view`; what stays put is drawn in `drawForeground`.

    Mouse events arrive at its `viewport()`. Never call `close` on it: pyqtgraph then destroys the scene.
    """

    def __init__(self, view: View | None = None, ground: QColor | None = theme.CANVAS) -> None:
        """Without a `ground`, the items must paint every pixel."""
        super().__init__(background=ground)
        if ground is None:
            self.setBackgroundBrush(Qt.BrushStyle.NoBrush)
            self.viewport().setAutoFillBackground(False)
            self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.view = View() if view is None else view
        self.setCentralItem(self.view)
        self.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)  # a plain ground is quicker filled than copied
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAcceptDrops(False)  # dropped files go to the window
        self.viewport().setAcceptDrops(False)
        # Qt's index of items keeps pointers to those whose bounds change with the zoom, and crashes on them later.
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.scene().minDragTime = math.inf  # or a slow click with an unsteady hand is taken for a drag
