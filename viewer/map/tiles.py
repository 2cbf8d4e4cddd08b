"""A case as a framed thumbnail, on either map."""

from dataclasses import replace

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from calcmap.core.library.case import Case
from calcmap.core.library.tiles import THUMBNAIL_SIDE
from calcmap.core.search.wording import case_facts
from calcmap.core.teaching.stages import Stage
from calcmap.viewer import theme
from calcmap.viewer.qt import tooltip
from calcmap.viewer.state import AppState
from calcmap.viewer.state.pictures import CasePicture
from calcmap.viewer.widgets import painting
from calcmap.viewer.widgets.painting import draw_badge, draw_text, draw_tile, saved, use_pen

_OUTLINES_FROM = 150  # points of a tile's side


def square(centre: QPointF, side: float) -> QRectF:
    return QRectF(centre.x() - side / 2, centre.y() - side / 2, side, side)


def wants_outlines(state: AppState, tile: QRectF) -> bool:
    return tile.width() >= _OUTLINES_FROM and state.display.look.overlays and state.display.look.outlines


def draw_frame(painter: QPainter, tile: QRectF, colour: QColor, width: float) -> None:
    use_pen(painter, colour, width)
    painter.drawRect(tile)


def draw_case(
    painter: QPainter,
    state: AppState,
    tile: QRectF,
    case: Case,
    colour: QColor | None = None,
    sharp: bool = False,
    outlines: bool = True,
) -> None:
    """Its real pixels are fetched as soon as the thumbnail would blur."""
    sharp = sharp or tile.width() * painter.device().devicePixelRatioF() > THUMBNAIL_SIDE
    picture = state.pictures.picture(case.id) if sharp else None
    draw_tile(painter, tile, state.pictures.thumbnail(case), picture, outlines and wants_outlines(state, tile))
    if not state.display.reveals(Stage.PATHOLOGY):
        draw_frame(painter, tile, theme.LINE, 1.2)
        return
    draw_frame(painter, tile, colour or theme.BADGES[case.labels.pathology].colour.darker(125), 1.3)
    radius = min(max(tile.width() / 7.5, 3), 10)
    draw_badge(painter, tile.topLeft() + QPointF(radius, radius) * 0.75, radius, case.labels.pathology)
    if tile.width() >= _OUTLINES_FROM and state.display.look.overlays:
        text = f"{'Simulated, ' * case.simulated}{case.size_mm[0]:.0f} mm"
        draw_text(painter, tile.adjusted(6, 4, -6, -4), text, painting.BOTTOM_RIGHT)


def draw_query(painter: QPainter, state: AppState, tile: QRectF, picture: CasePicture) -> None:
    draw_tile(painter, tile, None, picture, wants_outlines(state, tile))
    draw_frame(painter, tile, theme.ACCENT, 2.2)
    if tile.width() >= 36:
        with saved(painter):
            font = painter.font()
            font.setPixelSize(round(min(tile.width() / 4.6, 14)))
            painter.setFont(font)
            draw_text(
                painter,
                tile.adjusted(1, 1, -1, -1),
                "Query",
                painting.Align.AlignBottom | painting.Align.AlignHCenter,
                theme.ACCENT,
            )


def facts_of(state: AppState, case: Case) -> list[str]:
    display = state.display
    case = replace(case, case_id="") if display.look.private else case  # it may be a record number
    return case_facts(case, display.reveals(Stage.TERMS), display.reveals(Stage.PATHOLOGY), not display.look.private)


def tooltip_of(state: AppState, case: Case, *more: str) -> str:
    return tooltip([*facts_of(state, case), *more])
