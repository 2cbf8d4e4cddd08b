"""What is drawn over a cluster: the outlines of a case's picture, and the grounds of a term."""

import math
from weakref import WeakKeyDictionary

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QTransform

from calcmap.core.annotation.grounds import Grounds
from calcmap.core.imaging.geometry import Point
from calcmap.viewer import theme
from calcmap.viewer.state.pictures import CasePicture
from calcmap.viewer.widgets.painting import draw_text, saved, use_pen
from calcmap.viewer.widgets.rings import Rings

_GAP = 3.5  # points
_rings: WeakKeyDictionary[CasePicture, Rings] = WeakKeyDictionary()


def draw_outlines(painter: QPainter, area: QRectF, picture: CasePicture, to_screen: QTransform) -> None:
    """`to_screen` is from the picture's millimetres."""
    if picture not in _rings:
        _rings[picture] = Rings(picture.outlines, [theme.MARK] * len(picture.outlines))
    with saved(painter):
        painter.setClipRect(area, Qt.ClipOperation.IntersectClip)
        _rings[picture].draw(painter, to_screen)


def draw_grounds(painter: QPainter, grounds: Grounds, pixel_mm: Point, to_screen: QTransform) -> None:
    """The calcifications that fit a term, or the cluster's extent. `to_screen` is from the image's millimetres."""
    fitting = [np.array(c.outline) * pixel_mm for c in grounds.calcifications]
    Rings(fitting, [theme.ACCENT] * len(fitting)).draw(painter, to_screen)
    if not grounds.hull:
        return
    Rings([np.array(grounds.hull) * pixel_mm], [theme.TEXT]).draw(painter, to_screen)
    from_pixels = QTransform.fromScale(*pixel_mm) * to_screen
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
    text = f"{math.dist(*np.array(grounds.span) * pixel_mm):.1f} mm"
    draw_text(painter, QRectF(at, at).adjusted(-50, -12, 50, 12), text, Qt.AlignmentFlag.AlignCenter, theme.ACCENT)
