"""The query with its nearest malignant and nearest benign cases, at one scale."""

from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QFont, QPainter

from calcmap.core.library.case import Case
from calcmap.core.search.findings import GALLERY_CASES, GALLERY_KINDS, Neighbour
from calcmap.core.search.wording import terms_text
from calcmap.viewer import theme
from calcmap.viewer.map.board import Board
from calcmap.viewer.map.tiles import CAPTION, Card
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.painting import BOTTOM_LEFT, Align, draw_scale_bar, saved, use_font

_GAP, _HEADING, _TEXT = 12.0, 26.0, 3 * CAPTION  # round a tile, over a row, and under a tile
_SCALE_BAR = 30


@dataclass(frozen=True)
class _Plan:
    query: QRectF
    rows: list[list[QRectF]]  # for each kind, its tiles


def _plan(pane: QSizeF) -> _Plan:
    """A row for each kind. The query is at their left or between them, whichever leaves the tiles larger."""

    def side_with(across: int, down: int) -> float:
        height = (pane.height() - 2 * _HEADING - _GAP) / down - _TEXT
        return max(min((pane.width() - 2 * _GAP) / across - _GAP, height), 10)

    beside, between = side_with(GALLERY_CASES + 1, 2), side_with(GALLERY_CASES, 3)
    side = max(beside, between)
    pitch, row_height = side + _GAP, _HEADING + side + _TEXT
    if beside >= between:
        left, tops = (_GAP - (GALLERY_CASES - 1) * pitch + _GAP) / 2, (_HEADING - row_height, _HEADING)
        query = QRectF(left - pitch - _GAP, sum(tops) / 2, side, side)
    else:
        left, reach = (_GAP - GALLERY_CASES * pitch) / 2, (side + _TEXT) / 2
        tops, query = (-reach - side - _TEXT, reach + _HEADING), QRectF(-side / 2, -reach, side, side)
    return _Plan(query, [[QRectF(left + n * pitch, top, side, side) for n in range(GALLERY_CASES)] for top in tops])


def _notes(case: Case, whole: bool) -> str:
    notes = "Shown in part." * (not whole), "Simulated." * case.simulated, terms_text(case).capitalize()
    return " ".join(filter(None, notes))


class Gallery(Board):
    """Its units are the points of its first view, from the middle."""

    def __init__(self, state: AppState) -> None:
        super().__init__(state, closest=12)
        self._plan = _plan(QSizeF(self.size()))
        self._kinds: dict[str, list[Neighbour]] = {}
        self._field_mm = 0.0
        searching = state.searching
        for signal in (searching.changed, searching.selection_changed, state.display.changed, state.pictures.arrived):
            signal.connect(self._deal)

    def fit(self) -> tuple[QPointF, float]:
        self._plan = _plan(self.view.size())
        return QPointF(), 1.0

    def moved(self) -> None:
        self._deal()

    def _deal(self) -> None:
        state, answer = self.state, self.state.searching.answer
        self._kinds, self._field_mm = {}, 0.0
        if answer is None or not state.display.shows_gallery:
            self.show_cards([], state.searching.obstacle or "Searching…")
            return
        self._kinds = {kind: answer.findings.nearest_of(kind) for kind in GALLERY_KINDS}
        placed = [
            each
            for nearest, row in zip(self._kinds.values(), self._plan.rows, strict=True)
            for each in zip(nearest, row, strict=False)
        ]
        side_px = 1.2 * self._plan.query.width() * self.devicePixelRatioF()
        if (tiles := state.pictures.at_one_scale(answer.picture, [n.case.id for n, _ in placed], side_px)) is None:
            self.show_cards([])
            return
        query_tile, of_case = tiles
        self._field_mm = query_tile.field.width()
        cards = [
            Card(
                area,
                neighbour.case,
                neighbour,
                f"similarity {neighbour.similarity:.1f}",
                _notes(neighbour.case, of_case[neighbour.case.id].whole),
                tile=of_case[neighbour.case.id],
                halo=self.halo_of(neighbour),
                opacity=self.opacity_of(neighbour),
            )
            for neighbour, area in placed
            if neighbour.case.id in of_case
        ]
        self.show_cards([*cards, Card(self._plan.query, title="Query", tile=query_tile, opacity=self.opacity_of(None))])

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        super().drawForeground(painter, rect)
        if not self.cards:
            return
        to_screen = self.view.to_screen
        with saved(painter):
            use_font(painter, 13, QFont.Weight.DemiBold)
            for (kind, nearest), row in zip(self._kinds.items(), self._plan.rows, strict=True):
                area = to_screen.mapRect(row[0].united(row[-1]))
                painter.setPen(theme.BADGES[GALLERY_KINDS[kind][0]].colour)
                painter.drawText(
                    area.adjusted(0, -_HEADING, 0, -area.height() - 6), int(BOTTOM_LEFT), f"Nearest {kind}"
                )
                if not nearest:
                    painter.setPen(theme.DIM)
                    flags = int(Align.AlignCenter) | Qt.TextFlag.TextWordWrap
                    painter.drawText(area, flags, f"No {kind} case was found.")
        query = to_screen.mapRect(self._plan.query)
        with saved(painter):
            use_font(painter, 12)
            below = QRectF(query.left(), query.bottom() + CAPTION + 2, query.width(), _SCALE_BAR)
            draw_scale_bar(painter, below, query.width() / self._field_mm)
