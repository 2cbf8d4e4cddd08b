"""The whole library: dots from afar, tiles as room allows, and true pixels close in."""

from typing import Any

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPolygonF

from calcmap.core.library.case import Case
from calcmap.core.search.atlas import Atlas
from calcmap.viewer import theme
from calcmap.viewer.map.board import Board
from calcmap.viewer.map.dots import Dots, group_colour
from calcmap.viewer.map.tiles import CAPTION, Card, square
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.painting import Align, draw_text, use_pen
from calcmap.viewer.widgets.surface import Button, View

_TILES_FROM_ZOOM, _NAMES_UP_TO_ZOOM = 1.7, 4
_SMALLEST_TILE, _TRUE_PIXELS_FROM = 72, 240  # points of a tile's side
_MARGIN, _DIMMED = 15, 0.25


class _LassoView(View):
    """The right button, or Shift, draws round a group."""

    lassoed = Signal(object)  # (n_points, 2)

    def __init__(self) -> None:
        super().__init__()
        self.lasso: list[QPointF] = []

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.isStart():
            draws = event.button() == Button.RightButton or shifted
            self.lasso = [self.mapToView(event.buttonDownPos())] if draws else []
        if not self.lasso:
            super().mouseDragEvent(event)
            return
        event.accept()
        self.lasso.append(self.mapToView(event.pos()))
        if event.isFinish():
            lasso, self.lasso = self.lasso, []
            self.lassoed.emit(np.array([(point.x(), point.y()) for point in lasso]))
        self.update()


class AtlasMap(Board):
    def __init__(self, state: AppState) -> None:
        super().__init__(state, closest=3000, view=_LassoView())
        self._atlas: Atlas | None = None
        self._bounds = QRectF(-1, -1, 2, 2)
        self._dotted: object = None
        # The shown cases, with those that have most room for a tile first.
        self._by_room, self._room = np.zeros(0, int), np.zeros(0)
        self.dots, self._chosen_dots = Dots(), Dots()
        for dots in (self.dots, self._chosen_dots):
            self.view.addItem(dots, ignoreBounds=True)
        self.view.lassoed.connect(state.atlas.lasso)
        self.scene().sigMouseMoved.connect(self._hover)
        state.atlas.changed.connect(self._refresh)
        for signal in (state.searching.changed, state.pictures.arrived, state.display.changed):
            signal.connect(self.moved)

    @property
    def _tile_side(self) -> float:
        """In steps, so that a zoom need not shrink every picture anew for each frame."""
        side = min(_SMALLEST_TILE * (self.zoom / _TILES_FROM_ZOOM) ** 0.4, 0.8 * self.height())
        return 8 * round(side / 8) if self.zoom >= _TILES_FROM_ZOOM else 0

    @property
    def shows_true_pixels(self) -> bool:
        return self.state.display.look.true_pixels or self._tile_side >= _TRUE_PIXELS_FROM

    def _refresh(self) -> None:
        state, atlas = self.state.atlas, self.state.atlas.atlas
        if atlas:
            places, (names, groups) = atlas.plane.places, (state.grouping.names, state.grouping.of_case)
            if atlas is not self._atlas:
                self._bounds = QRectF(QPointF(*places.min(axis=0).tolist()), QPointF(*places.max(axis=0).tolist()))
            if state.shown is not self._dotted:
                self.dots.set_cases(state.shown, places, groups, names)
                self._by_room = state.shown[np.argsort(-atlas.clearances[state.shown])]
                self._room = -atlas.clearances[self._by_room]
            self._chosen_dots.set_cases(state.chosen, places, groups, names)
        self._atlas, self._dotted = atlas, state.shown
        self.dots.setVisible(atlas is not None)
        self.dots.setOpacity(_DIMMED if len(state.chosen) > 1 else 1)
        self._chosen_dots.setVisible(atlas is not None and len(state.chosen) > 1)
        self.refit()

    def fit(self) -> tuple[QPointF, float]:
        width, height = (max(side - 2 * _MARGIN, 1) for side in (self.view.width(), self.view.height()))
        bounds = self._bounds
        return bounds.center(), min(width / max(bounds.width(), 0.1), height / max(bounds.height(), 0.1))

    def moved(self) -> None:
        if (atlas := self._atlas) is None or not self.state.display.look.atlas:
            self.show_cards([], self.state.atlas.obstacle)
            return
        for dots in (self.dots, self._chosen_dots):
            if dots.isVisible():
                dots.show_within(self.view.viewRect())
        cards, searching = self._cards(atlas), self.state.searching
        if searching.answer and not searching.stale and (place := atlas.place_of(searching.answer.findings)):
            side = max(self._tile_side, _SMALLEST_TILE) / self.view.points_per_unit
            query, rim = square(QPointF(*place), side), CAPTION / self.view.points_per_unit
            cards = [card for card in cards if not card.square.intersects(query.adjusted(0, -rim, 0, rim))]
            cards.append(Card(query, title="Query", backed=True))
        self.show_cards(cards)

    def _cards(self, atlas: Atlas) -> list[Card]:
        if not self._tile_side:
            return []
        state, scale, seen = self.state.atlas, self.view.points_per_unit, self.view.viewRect()
        side, room = self._tile_side / scale, (1.1 * self._tile_side + CAPTION) / scale
        rows = self._by_room[: self._room.searchsorted(-room)]
        offsets = np.abs(np.take(atlas.plane.places, rows, axis=0) - (seen.center().x(), seen.center().y()))
        rows = rows[(offsets[:, 0] < (seen.width() + room) / 2) & (offsets[:, 1] < (seen.height() + room) / 2)]
        cards = []
        for row, chosen in zip(rows.tolist(), np.isin(rows, state.chosen).tolist(), strict=True):
            if case := self._case_in(row):
                group = int(state.grouping.of_case[row])
                cards.append(
                    Card(
                        square(QPointF(*atlas.plane.places[row].tolist()), side),
                        case,
                        title="Simulated" * case.simulated,
                        frame=group_colour(state.grouping.names[group], group),
                        halo=theme.LIT if chosen and len(state.chosen) == 1 else None,
                        opacity=1 if chosen or len(state.chosen) < 2 else _DIMMED,
                        backed=True,
                    )
                )
        return cards

    def _case_in(self, row: int | None) -> Case | None:
        atlas = self._atlas
        return self.state.pictures.case(int(atlas.index.examples.ids[row])) if atlas and row is not None else None

    def _row_at(self, point: QPointF) -> int | None:
        """A tile comes before a dot."""
        if (atlas := self._atlas) and (card := self.card_at(point)) and card.case:
            return atlas.index.row_of(card.case.id)
        return self.dots.row_at(point) if atlas else None

    def case_at(self, point: QPointF) -> Case | None:
        return self._case_in(self._row_at(point))

    def _hover(self, position: QPointF) -> None:
        self.case_at(self.view.mapSceneToView(position))  # fetched by the time of its tooltip

    def _click(self, point: QPointF) -> None:
        if (row := self._row_at(point)) is None and self.dots.crowded and len(self.state.atlas.chosen) < 2:
            self.view.zoom_by(2, point)  # one speck cannot be told from the next
        else:
            self.state.atlas.choose(np.array([] if row is None else [row], int))

    def _open(self, point: QPointF) -> None:
        if (atlas := self._atlas) and (row := self._row_at(point)) is not None:
            self.state.open_case(int(atlas.index.examples.ids[row]))
        else:
            self.reset()

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        super().drawForeground(painter, rect)
        if (atlas := self._atlas) is None:
            return
        to_screen, chosen = self.view.to_screen, self.state.atlas.chosen
        taken = [to_screen.mapRect(card.square).adjusted(0, 0, 0, CAPTION) for card in self.cards]
        for centre, name in atlas.regions if self.state.display.look.overlays and self.zoom < _NAMES_UP_TO_ZOOM else ():
            area = QRectF(self.fontMetrics().boundingRect(name)).adjusted(-6, -1, 6, 1)
            area.moveCenter(to_screen.map(QPointF(*centre)))
            if not any(area.intersects(other) for other in taken):
                draw_text(painter, area, name, Align.AlignCenter, theme.LIT)
                taken.append(area)
        use_pen(painter, theme.LIT, 1.5, dashed=bool(self.view.lasso))
        painter.drawPolyline(to_screen.map(QPolygonF(self.view.lasso)))
        if len(chosen) == 1 and not any(card.halo for card in self.cards):
            painter.drawRect(square(to_screen.map(QPointF(*atlas.plane.places[chosen[0]].tolist())), 15))
