"""The atlas's cases as dots: markers where they are few enough to be told apart, and else specks of colour."""

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPixmap, QTransform
from PySide6.QtWidgets import QStyleOptionGraphicsItem, QWidget

from calcmap.core.arrays import Array
from calcmap.core.lexicon import Pathology
from calcmap.core.search.atlas import OTHER, UNKNOWN
from calcmap.core.search.wording import outcome_text
from calcmap.viewer import theme
from calcmap.viewer.widgets.painting import painting

MARKER_SIDE = 8
_MARKERS_UP_TO = 800
_SPECK = 2  # points
_OUTCOMES = {outcome_text(pathology): pathology for pathology in (*Pathology, None)}
_SYMBOLS = {0: "o", 4: "s", 6: "h"}  # by a badge's corners


def group_colour(name: str, number: int) -> QColor:
    if name in _OUTCOMES:
        return theme.BADGES[_OUTCOMES[name]].colour
    return theme.DIM.darker(130) if name in (UNKNOWN, OTHER) else QColor(theme.SERIES[number % len(theme.SERIES)])


def _style(name: str, number: int) -> dict[str, object]:
    """Groups differ in shape as well as in colour."""
    colour, badge = group_colour(name, number), theme.BADGES[_OUTCOMES[name]] if name in _OUTCOMES else None
    hollow = badge is not None and not badge.filled
    return {
        "symbol": _SYMBOLS[badge.corners] if badge else ("o", "d", "t1")[number % 3],
        "size": MARKER_SIDE - 1 if badge else MARKER_SIDE + 2 * bool(number % 3),
        "pen": pg.mkPen(colour if hollow else None),
        "brush": pg.mkBrush(theme.CANVAS if hollow else colour),
    }


def marker(name: str, number: int, ratio: float) -> QPixmap:
    """For a legend."""
    side = MARKER_SIDE + 2
    made = QPixmap(round(side * ratio), round(side * ratio))
    made.setDevicePixelRatio(ratio)
    made.fill(Qt.GlobalColor.transparent)
    with painting(made) as painter:
        painter.translate(side / 2, side / 2)
        drawSymbol(painter, **_style(name, number))
    return made


class _Markers(pg.ScatterPlotItem):  # type: ignore[misc]
    def mouseClickEvent(self, event: object) -> None:
        """Left to the view, which knows whether a tile lies over the marker."""


class Dots(pg.GraphicsObject):  # type: ignore[misc]
    """pyqtgraph's scatter plot takes far longer than a frame over tens of thousands of points, so it gets only few."""

    def __init__(self) -> None:
        super().__init__()
        self._markers = _Markers()
        self._markers.setParentItem(self)
        self._names: list[str] = []
        self._styles: dict[str, Array] = {}
        none: Array = np.zeros(0)
        self._x = self._y = self._groups = self._rows = self._colours = none
        self._served = QRectF()  # the markers are of all the cases in it
        self.crowded = False

    def set_cases(self, rows: Array, places: Array, groups: Array, names: list[str]) -> None:
        """`places` (n_cases, 2) and `groups` (n_cases,) are of the whole library, of which `rows` are shown."""
        if names != self._names:  # the scatter plot knows a style again only by its very pen and brush
            styles = [_style(name, number) for number, name in enumerate(names)]
            self._names, self._styles = names, {k: np.array([s[k] for s in styles], object) for k in _style("", 0)}
        palette = np.array([group_colour(name, number).rgba() for number, name in enumerate(names)], np.uint32)
        self._rows, self._groups, self._served = rows, groups[rows], QRectF()
        self._x, self._y, self._colours = places[rows, 0], places[rows, 1], palette[self._groups]

    def _within(self, area: QRectF) -> Array:
        x, y = self._x, self._y
        return np.asarray((x >= area.left()) & (x < area.right()) & (y >= area.top()) & (y < area.bottom()))

    def show_within(self, area: QRectF) -> None:
        if self._served.contains(area):
            return
        self.crowded = int(np.count_nonzero(self._within(area))) > _MARKERS_UP_TO
        margin = 0.1 * min(area.width(), area.height())  # so that most steps of a drag need no new markers
        self._served = QRectF() if self.crowded else area.adjusted(-margin, -margin, margin, margin)
        near = np.flatnonzero(self._within(self._served))
        styles = {key: values[self._groups[near]] for key, values in self._styles.items()} if len(near) else {}
        self._markers.setData(x=self._x[near], y=self._y[near], data=self._rows[near], **styles)
        self.update()

    def row_at(self, point: QPointF) -> int | None:
        under = self._markers.pointsAt(point)
        nearest = min(under, key=lambda spot: (QPointF(spot.pos()) - point).manhattanLength(), default=None)
        return None if nearest is None else int(nearest.data())

    def boundingRect(self) -> QRectF:
        return QRectF(-1e6, -1e6, 2e6, 2e6)

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        if not self.crowded:
            return
        to_screen, view = painter.worldTransform(), self.getViewBox()
        # The grid has a rim of one cell, out of sight, which takes all that lies beyond the view.
        width, height = int(view.width()) // _SPECK + 3, int(view.height()) // _SPECK + 3
        x, y = (
            np.clip(values * np.float32(scale / _SPECK) + np.float32(shift / _SPECK + 1), 0, cells - 1).astype(np.int32)
            for values, scale, shift, cells in (
                (self._x, to_screen.m11(), to_screen.dx(), width),
                (self._y, to_screen.m22(), to_screen.dy(), height),
            )
        )
        specks = np.zeros(width * height, np.uint32)
        specks[y * width + x] = self._colours
        painter.setWorldTransform(QTransform())
        painter.setRenderHints(QPainter.RenderHint.SmoothPixmapTransform | QPainter.RenderHint.Antialiasing, on=False)
        image = QImage(specks.data, width, height, QImage.Format.Format_ARGB32_Premultiplied)
        painter.drawImage(QRectF(-_SPECK, -_SPECK, _SPECK * width, _SPECK * height), image)
