"""Lines round the calcifications of a case's picture, which cross none of them."""

import math
from collections.abc import Iterable

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF, QTransform

from calcmap.core.annotation.grounds import Grounds
from calcmap.viewer import theme
from calcmap.viewer.qt import polygon
from calcmap.viewer.state.pictures import CasePicture
from calcmap.viewer.widgets.painting import draw_text, painting, saved, use_pen

_GAP = 3.5  # points between a calcification and its line
_DISC_BELOW = 8  # points; so small a shape cannot be seen, and a disc is far quicker to draw


def draw_outlines(
    painter: QPainter,
    area: QRectF,
    outlines: Iterable[QPolygonF],
    to_screen: QTransform,
    colour: QColor = theme.MARK,
    width: float = 1.0,
    spared: Iterable[QPolygonF] = (),
) -> None:
    """Calcifications that lie close share one line, as the line of each would cross the other.

    The `spared` ones get no line, and none crosses them.
    """
    shapes = [shape for shape in map(to_screen.map, outlines) if shape.boundingRect().intersects(area)]
    if not shapes:
        return
    ratio, pixels = painter.device().devicePixelRatioF(), area.toAlignedRect()
    layer = QImage(pixels.size() * ratio, QImage.Format.Format_ARGB32_Premultiplied)
    layer.setDevicePixelRatio(ratio)
    layer.fill(0)
    with painting(layer) as lines:
        lines.translate(-pixels.topLeft())
        lines.setBrush(colour)
        for shape in shapes:
            _fill_round(lines, shape, _GAP + width)
        lines.setCompositionMode(QPainter.CompositionMode.CompositionMode_Clear)
        for shape in shapes:
            _fill_round(lines, shape, _GAP)
        for shape in map(to_screen.map, spared):
            _fill_round(lines, shape, 1)
    with saved(painter):
        painter.setOpacity(0.8 * painter.opacity())
        painter.drawImage(pixels.topLeft(), layer)


def _fill_round(painter: QPainter, shape: QPolygonF, gap: float) -> None:
    box = shape.boundingRect()
    if (longest := max(box.width(), box.height())) < _DISC_BELOW:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.drawEllipse(box.center(), longest / 2 + gap, longest / 2 + gap)
    else:
        painter.setPen(QPen(painter.brush(), 2 * gap, j=Qt.PenJoinStyle.RoundJoin))
        painter.drawPolygon(shape)


def draw_grounds(
    painter: QPainter, area: QRectF, grounds: Grounds, picture: CasePicture, to_screen: QTransform
) -> None:
    """The calcifications that fit a term, or the cluster's extent. `to_screen` is from the picture's millimetres."""
    spacing = picture.crop.patch.spacing
    from_pixels = QTransform.fromScale(spacing.x, spacing.y) * to_screen
    fitting, every = ((polygon(c.outline) for c in each.calcifications) for each in (grounds, picture.crop.cluster))
    draw_outlines(painter, area, fitting, from_pixels, theme.ACCENT, 1.6, every)
    if not grounds.hull:
        return
    draw_outlines(painter, area, [polygon(grounds.hull)], from_pixels, theme.TEXT)
    # The greatest dimension is drawn beside the cluster, as through it the line would hide specks.
    start, end = (from_pixels.map(QPointF(*point)) for point in grounds.span)
    along = end - start
    aside = QPointF(-along.y(), along.x()) / max(math.hypot(along.x(), along.y()), 1e-6)
    depths = [QPointF.dotProduct(from_pixels.map(QPointF(*point)) - start, aside) for point in grounds.hull]
    aside, depth = (aside, max(depths)) if max(depths) < -min(depths) else (-aside, -min(depths))
    near, far = aside * (depth + 2 * _GAP), aside * (depth + 4 * _GAP)
    use_pen(painter, theme.ACCENT, 1.2)
    painter.drawPolyline([start + near, start + far, end + far, end + near])
    at = (start + end) / 2 + far + aside * 16
    text = f"{picture.dimensions.extent_mm or 0:.1f} mm"
    draw_text(painter, QRectF(at, at).adjusted(-50, -12, 50, 12), text, Qt.AlignmentFlag.AlignCenter, theme.ACCENT)
