"""A case as a framed square with a caption under it, so that nothing covers its cluster."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter

from calcmap.core.library.case import Case
from calcmap.core.library.tiles import THUMBNAIL_SIDE
from calcmap.core.search.findings import Neighbour
from calcmap.core.search.wording import case_facts, length_text
from calcmap.core.teaching.stages import Stage
from calcmap.viewer import theme
from calcmap.viewer.qt import density, tooltip
from calcmap.viewer.state import AppState
from calcmap.viewer.state.pictures import CasePicture, Tile
from calcmap.viewer.widgets.outlines import draw_outlines
from calcmap.viewer.widgets.painting import Align, draw_badge, draw_picture, draw_tile, placing, use_font

CAPTION = 17  # points of one line
_LEGIBLE_FROM = 11
_OUTLINES_FROM = 260  # points of a tile's side


@dataclass(frozen=True, eq=False)
class Card:
    """What one tile shows: a case or, with none, the query."""

    square: QRectF  # in the units of its surface
    case: Case | None = None
    neighbour: Neighbour | None = None
    title: str = ""
    notes: str = ""  # under the caption
    caption: float = CAPTION  # its height
    tile: Tile | None = None  # in place of its own
    frame: QColor | None = None  # in place of its outcome's colour
    halo: QColor | None = None
    opacity: float = 1.0
    backed: bool = False  # its caption lies over other things


def square(centre: QPointF, side: float) -> QRectF:
    return QRectF(centre.x() - side / 2, centre.y() - side / 2, side, side)


def draw_card(painter: QPainter, state: AppState, card: Card, area: QRectF, true_pixels: bool) -> None:
    """`area` is its square on the screen."""
    case, answer, ratio = card.case, state.searching.answer, density(painter)
    area = QRectF(*(round(value * ratio) / ratio for value in (area.x(), area.y(), area.width(), area.width())))
    if case is None:
        picture = answer.picture if answer else None
    else:  # its pixels are fetched as soon as the thumbnail would not do
        wanted = true_pixels or (area.width() * ratio > THUMBNAIL_SIDE and not card.tile)
        picture = state.pictures.picture(case.id) if wanted else None
    tile = card.tile or (picture.tile if picture else state.pictures.thumbnail(case) if case else None)
    if true_pixels and picture and tile:
        _draw_true_pixels(painter, state, area, picture, tile.field)
    else:
        draw_tile(painter, area, tile)
    _draw_frame(painter, state, card, area)
    length_mm = case.size_mm[0] if case else picture.dimensions.extent_mm if picture else None
    _draw_caption(painter, state, card, area, length_mm)


def _draw_true_pixels(painter: QPainter, state: AppState, area: QRectF, picture: CasePicture, field: QRectF) -> None:
    look, scale = state.display.look, area.width() / field.width()
    to_screen = placing(field.center(), scale, area.center())
    draw_picture(painter, area, picture, to_screen)
    if look.overlays and look.outlines and area.width() >= _OUTLINES_FROM and picture.has_room_for_outlines(scale):
        draw_outlines(painter, area, picture, to_screen)


def _draw_frame(painter: QPainter, state: AppState, card: Card, area: QRectF) -> None:
    if card.case is None or card.halo:
        colour, width = card.halo or theme.ACCENT, 2
    elif state.display.reveals(Stage.PATHOLOGY):
        colour, width = card.frame or theme.BADGES[card.case.labels.pathology].colour.darker(135), 1
    else:
        colour, width = theme.LINE.lighter(130), 1
    outer = area.adjusted(-width, -width, width, width)
    for corner in (outer.topLeft(), QPointF(outer.left(), area.bottom())):
        painter.fillRect(QRectF(corner.x(), corner.y(), outer.width(), width), colour)
    for left in (outer.left(), area.right()):
        painter.fillRect(QRectF(left, area.top(), width, area.height()), colour)


def _draw_caption(painter: QPainter, state: AppState, card: Card, area: QRectF, length_mm: float | None) -> None:
    line = QRectF(area.left(), area.bottom() + 2, area.width(), card.caption - 1)
    below = QRectF(line.left(), line.bottom(), line.width(), 0)
    if card.backed:
        painter.fillRect(line.adjusted(-1, 0, 1, 0), theme.CANVAS)
    if card.case and state.display.reveals(Stage.PATHOLOGY):
        radius = 0.37 * card.caption
        draw_badge(painter, QPointF(line.left() + radius, line.center().y()), radius, card.case.labels.pathology)
        line.setLeft(line.left() + 2 * radius + 4)
    if card.caption < _LEGIBLE_FROM:
        return
    use_font(painter, round(0.68 * card.caption), QFont.Weight.Normal if card.case else QFont.Weight.DemiBold)
    metrics, size = painter.fontMetrics(), length_text(length_mm) if length_mm else "no marks"
    # The size stays by the badge, or it would seem to belong to the next tile.
    first, second = (size, card.title) if card.case else (card.title, size)
    painter.setPen(theme.TEXT if card.case else theme.ACCENT)
    painter.drawText(line, int(Align.AlignVCenter) | Qt.TextFlag.TextDontClip, first)
    painter.setPen(theme.DIM if card.case else theme.ACCENT)
    if metrics.horizontalAdvance(f"{first}  {second}") <= line.width():
        painter.drawText(line.adjusted(0, 0, -2, 0), int(Align.AlignVCenter | Align.AlignRight), second)
    if card.notes:
        text = metrics.elidedText(card.notes, Qt.TextElideMode.ElideRight, round(1.7 * below.width()))
        below.setHeight(2 * metrics.lineSpacing())
        painter.drawText(below, int(Qt.TextFlag.TextWordWrap), text)


def facts_of(state: AppState, case: Case) -> list[str]:
    display = state.display
    case = replace(case, case_id="") if display.look.private else case  # it may be a record number
    return case_facts(case, display.reveals(Stage.TERMS), display.reveals(Stage.PATHOLOGY), not display.look.private)


def tooltip_of(state: AppState, case: Case, *more: str) -> str:
    return tooltip([*facts_of(state, case), *more])
