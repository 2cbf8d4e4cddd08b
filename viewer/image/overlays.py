"""What is drawn over an image: clusters, proposals and rulers. Each line has a dark edge, to show on any tissue."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF, QTransform

from calcmap.core.imaging.erasure import text_boxes
from calcmap.core.imaging.geometry import Box, Point
from calcmap.core.marks.model import Cluster, Region
from calcmap.core.teaching.stages import Stage
from calcmap.viewer import theme
from calcmap.viewer.qt import polygon
from calcmap.viewer.state import AppState
from calcmap.viewer.state.document import Document
from calcmap.viewer.state.viewport import OUTLINES_FROM, pixel_mm
from calcmap.viewer.widgets.outlines import draw_grounds
from calcmap.viewer.widgets.painting import draw_text, saved, use_pen
from calcmap.viewer.widgets.rings import Rings

_EDGE = QColor(0, 0, 0, 190)
_WORD_FROM_POINTS = 60  # a narrower cluster is named by its number alone
_Name = tuple[str, QRectF, QColor]  # with the bounds of what it names


def _draw_line(painter: QPainter, line: QPolygonF, colour: QColor, dashed: bool = False) -> None:
    use_pen(painter, _EDGE, 3.6)
    painter.drawPolygon(line)
    use_pen(painter, colour, 1.6, dashed)
    painter.drawPolygon(line)


def draw_region(
    painter: QPainter, region: Region, to_screen: QTransform, colour: QColor, dashed: bool = False
) -> QRectF:
    """Gives its bounds on the screen."""
    shape = to_screen.map(polygon(region.polygon))
    _draw_line(painter, shape, colour, dashed)
    return shape.boundingRect()


def draw_ruler(painter: QPainter, document: Document, start: Point, end: Point, to_screen: QTransform) -> None:
    length = math.hypot(*((b - a) * size for a, b, size in zip(start, end, pixel_mm(document), strict=True)))
    text = f"{length:.1f} mm" if document.image.spacing else f"{math.dist(start, end):.0f} pixels"
    first, last = (to_screen.map(QPointF(*point)) for point in (start, end))
    _draw_line(painter, QPolygonF([first, last]), theme.ACCENT)
    for point in (first, last):
        painter.drawEllipse(point, 2, 2)
    draw_text(painter, QRectF(last + QPointF(9, 4), last + QPointF(200, 50)), text, colour=theme.ACCENT)


class MarkPainter:
    """Keeps the outlines of the clusters that it drew last, as they are slow to make."""

    def __init__(self, state: AppState) -> None:
        self._state = state
        self._rings: dict[object, tuple[Cluster, Rings]] = {}

    def paint(self, painter: QPainter, area: QRectF, document: Document, to_screen: QTransform) -> None:
        state, names = self._state, []
        for start, end in document.rulers:
            draw_ruler(painter, document, start, end, to_screen)
        for number, proposal in document.proposals.items():
            bounds = draw_region(painter, Region.of(proposal.box), to_screen, theme.PROPOSAL, dashed=True)
            names.append((str(number), bounds, theme.PROPOSAL))
        if state.display.reveals(Stage.CALCIFICATIONS):
            names += self._draw_clusters(painter, document, to_screen)
        if document is state.images.active and state.searching.grounds and state.display.reveals(Stage.TERMS):
            size = pixel_mm(document)
            from_mm = QTransform.fromScale(1 / size[0], 1 / size[1]) * to_screen
            draw_grounds(painter, state.searching.grounds, size, from_mm)
        _draw_names(painter, area, names, rightwards=document.image.side == "R")

    def _draw_clusters(self, painter: QPainter, document: Document, to_screen: QTransform) -> list[_Name]:
        state, look, shown, names = self._state, self._state.display.look, document.shown, []
        if not (shown and document.clusters):
            return []
        searched = [cluster for _, cluster in state.marking.linked(state.images.active)] if state.images.active else []
        hidden, size = text_boxes(document.image, shown.frame) if look.private else (), pixel_mm(document)
        explained = document is state.images.active and state.searching.grounds and state.display.reveals(Stage.TERMS)
        known, self._rings = self._rings, {}
        for number, cluster in enumerate(document.clusters, start=1):
            if cluster.frame != shown.index:
                continue
            is_query = any(cluster is each for each in searched)
            colour = theme.ACCENT if is_query else theme.OTHER_CLUSTER
            bounds = draw_region(painter, cluster.region, to_screen, colour)
            name = f"{'Cluster ' * (bounds.width() >= _WORD_FROM_POINTS)}{number}" * (len(document.clusters) > 1)
            names.append(((name + " linked" * (is_query and len(searched) > 1)).strip(), bounds, colour))
            if look.outlines and state.viewport.scale >= OUTLINES_FROM and not (is_query and explained):
                key = id(cluster), is_query, hidden, size  # the cluster is kept too, so that its id stays its own
                self._rings[key] = known.get(key) or (cluster, _rings_of(cluster, hidden, size, is_query))
                self._rings[key][1].draw(painter, QTransform.fromScale(1 / size[0], 1 / size[1]) * to_screen)
        return names


def _rings_of(cluster: Cluster, hidden: tuple[Box, ...], pixel_size: Point, is_query: bool) -> Rings:
    shown = cluster.outside(hidden).calcifications
    colours = [(theme.ACCENT if c.by_hand else theme.MARK) if is_query else theme.OTHER_CLUSTER for c in shown]
    return Rings([np.array(c.outline) * pixel_size for c in shown], colours)


def _draw_names(painter: QPainter, area: QRectF, names: list[_Name], rightwards: bool) -> None:
    """Each at a corner of its region: in sight, off other names and regions, and away from the pane's own text."""
    if not names:
        return
    taken: list[QRectF] = []
    regions = [bounds for _, bounds, _ in names if bounds.intersects(area)]
    with saved(painter):
        font = painter.font()
        font.setBold(True)
        painter.setFont(font)
        for text, bounds, colour in names:
            if not (text and bounds.intersects(area)):
                continue
            width, height = painter.fontMetrics().horizontalAdvance(text) + 8, painter.fontMetrics().height()
            places = [
                QRectF(
                    min(max(x, area.left()), area.right() - width),
                    min(max(y, area.top()), area.bottom() - height),
                    width,
                    height,
                )
                for y in (bounds.top() - height - 5, bounds.bottom() + 5)
                for x in (bounds.left() - 1, bounds.right() - width + 1)[:: -1 if rightwards else 1]
            ]
            place = min(places, key=lambda p: (any(map(p.intersects, taken)), any(map(p.intersects, regions))))
            taken.append(place)
            use_pen(painter, _EDGE)
            painter.setBrush(colour)
            painter.drawRoundedRect(place, 3, 3)
            painter.setPen(theme.BLACK)
            painter.drawText(place, int(Qt.AlignmentFlag.AlignCenter), text)
