"""What is drawn over an image: marks, proposals, rulers and the text in its corners."""

import math
from functools import lru_cache

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF, QTransform

from calcmap.core.annotation.grounds import Grounds
from calcmap.core.imaging.erasure import text_boxes
from calcmap.core.imaging.geometry import Point
from calcmap.core.marks.model import Calcification, Region
from calcmap.core.teaching.stages import Stage
from calcmap.viewer import theme
from calcmap.viewer.qt import polygon
from calcmap.viewer.state import AppState
from calcmap.viewer.state.document import Document
from calcmap.viewer.state.viewport import OUTLINES_FROM, pixel_mm
from calcmap.viewer.widgets import painting
from calcmap.viewer.widgets.painting import draw_outlines, draw_scale_bar, draw_text, saved, use_pen

_SCALE_BAR_ROOM = 130, 34
_SHADOW = QColor(0, 0, 0, 130)  # keeps outlines in sight on bright tissue


@lru_cache(maxsize=30_000)
def _outline(calcification: Calcification) -> QPolygonF:
    return polygon(calcification.outline)


def draw_region(
    painter: QPainter,
    region: Region,
    to_screen: QTransform,
    colour: QColor,
    name: str = "",
    dashed: bool = False,
) -> None:
    shape = to_screen.map(polygon(region.polygon))
    use_pen(painter, colour, 1.2, dashed)
    painter.drawPolygon(shape)
    corner = shape.boundingRect().topLeft()
    draw_text(
        painter,
        QRectF(corner + QPointF(2, -42), corner + QPointF(300, -2)),
        name,
        painting.BOTTOM_LEFT,
        colour,
    )


def draw_ruler(painter: QPainter, document: Document, start: Point, end: Point, to_screen: QTransform) -> None:
    length = math.hypot(*((b - a) * size for a, b, size in zip(start, end, pixel_mm(document), strict=True)))
    text = f"{length:.1f} mm" if document.image.spacing else f"{math.dist(start, end):.0f} pixels"
    first, last = (to_screen.map(QPointF(*point)) for point in (start, end))
    use_pen(painter, theme.ACCENT, 1.2)
    painter.drawLine(first, last)
    for point in (first, last):
        painter.drawEllipse(point, 2, 2)
    draw_text(painter, QRectF(last + QPointF(9, 4), last + QPointF(200, 50)), text, colour=theme.ACCENT)


def draw_marks(painter: QPainter, state: AppState, document: Document, to_screen: QTransform) -> None:
    for start, end in document.rulers:
        draw_ruler(painter, document, start, end, to_screen)
    for number, proposal in enumerate(document.proposals, start=1):
        draw_region(painter, Region.of(proposal.box), to_screen, theme.TEXT, str(number), dashed=True)
    if not state.display.reveals(Stage.CALCIFICATIONS) or document.shown is None:
        return
    searched = [cluster for _, cluster in state.marking.linked(state.images.active)] if state.images.active else []
    hidden = text_boxes(document.image, document.shown.frame) if state.display.look.private else ()
    for number, cluster in enumerate(document.clusters, start=1):
        if cluster.frame != document.shown.index:
            continue
        is_query = any(cluster is each for each in searched)
        name = (f"Cluster {number}" if len(document.clusters) > 1 else "") + (
            " linked" if is_query and len(searched) > 1 else ""
        )
        draw_region(painter, cluster.region, to_screen, theme.ACCENT if is_query else theme.DIM, name.strip())
        if state.display.look.outlines and state.viewport.scale >= OUTLINES_FROM:
            for by_hand, colour in ((False, theme.MARK), (True, theme.ACCENT)):
                outlines = [_outline(c) for c in cluster.outside(hidden).calcifications if c.by_hand == by_hand]
                draw_outlines(painter, outlines, to_screen * QTransform.fromTranslate(1, 1), _SHADOW)
                draw_outlines(painter, outlines, to_screen, colour if is_query else theme.DIM)
    if document is state.images.active and state.searching.grounds and state.display.reveals(Stage.TERMS):
        _draw_grounds(painter, document, state.searching.grounds, to_screen)


def _draw_grounds(painter: QPainter, document: Document, grounds: Grounds, to_screen: QTransform) -> None:
    use_pen(painter, theme.ACCENT, 1.6)
    for calcification in grounds.calcifications:
        outline = to_screen.map(_outline(calcification)).boundingRect()
        radius = math.hypot(outline.width(), outline.height()) / 2 + 4
        painter.drawEllipse(outline.center(), radius, radius)
    if grounds.hull:
        use_pen(painter, theme.TEXT, 1.2, dashed=True)
        painter.drawPolygon(to_screen.map(polygon(grounds.hull)))
        draw_ruler(painter, document, grounds.span[0], grounds.span[1], to_screen)


def draw_corners(painter: QPainter, state: AppState, document: Document, area: QRectF) -> None:
    """Side and view stay even when overlays are hidden. Text keeps to the side away from the chest wall."""
    image, look = document.image, state.display.look
    top = painting.TOP_LEFT if image.side == "R" else painting.TOP_RIGHT
    with saved(painter):
        font = painter.font()
        font.setPointSizeF(font.pointSizeF() * (1.3 if image.label else 1))
        font.setBold(bool(image.label))
        painter.setFont(font)
        heading = image.label or "Side and view not recorded"
        draw_text(painter, area, heading, top)
        below = area.adjusted(
            0, painter.boundingRect(area, int(top) | Qt.TextFlag.TextWordWrap, heading).height(), 0, 0
        )
    warnings = [
        "Simulated" if image.simulated else "",
        "Prior" if state.images.is_prior(document) else "",
        "Raw data, for processing: not for reading" if image.for_processing else "",
        _polarity(document),
        "Sharpening…" if document.shown and document.shown.rough else "",
        "Calcifications enhanced" if look.enhanced else "",
    ]
    if warning := "\n".join(filter(None, warnings)):
        draw_text(painter, below, warning, top, theme.ACCENT)
        below.setTop(painter.boundingRect(below, int(top) | Qt.TextFlag.TextWordWrap, warning).bottom())
    if not look.overlays:
        return
    draw_text(painter, below, "\n".join(filter(None, _identity(state, document))), top)
    technique, (width, height) = list(filter(None, _technique(state, document, painter))), _SCALE_BAR_ROOM
    if area.width() > 2 * width:
        draw_text(painter, area.adjusted(width, 0, 0, 0), "\n".join(technique), painting.BOTTOM_RIGHT)
    else:
        draw_text(painter, area.adjusted(0, 0, 0, -height), technique[0], painting.BOTTOM_RIGHT)
    if image.spacing:
        draw_scale_bar(painter, area, state.viewport.scale)


def _polarity(document: Document) -> str:
    if not (document.shown and document.shown.frame.negative):
        return ""
    return f"{'A' if document.image.negative else 'Looks like a'} negative: shown as a positive"


def _identity(state: AppState, document: Document) -> list[str]:
    image, visit = document.image, document.image.visit
    frame = (
        f"Frame {document.shown.index + 1} of {image.frames.count}" if document.shown and image.frames.count > 1 else ""
    )
    if state.display.look.private or not state.display.reveals(Stage.PATHOLOGY):
        return [frame]
    return [
        f"{visit.day:%d %b %Y}" if visit.day else "",
        frame,
        visit.patient_name,
        visit.patient_id or document.file_name,
    ]


def _technique(state: AppState, document: Document, painter: QPainter) -> list[str]:
    spacing, window = document.image.spacing, document.current_window
    zoom = state.viewport.scale * pixel_mm(document)[0] * painter.device().devicePixelRatioF()
    return [
        f"{spacing}, {spacing.source}" if spacing else "Pixel size unknown",
        f"{window.name}: {window.centre:.0f} / {window.width:.0f}" + (", inverted" if document.inverted else "")
        if window
        else "",
        "1:1" if abs(zoom - 1) < 0.005 else f"{zoom:.0%}",
    ]
