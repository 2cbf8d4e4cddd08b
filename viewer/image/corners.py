"""The text in the corners of an image."""

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter

from calcmap.core.teaching.stages import Stage
from calcmap.viewer import theme
from calcmap.viewer.state import AppState
from calcmap.viewer.state.document import Document
from calcmap.viewer.state.viewport import pixel_mm
from calcmap.viewer.widgets import painting
from calcmap.viewer.widgets.painting import draw_scale_bar, draw_text, saved

_SCALE_BAR_ROOM = 130, 34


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
