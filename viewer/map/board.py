"""A surface with cases on it. Pointing at one tells its facts, a click compares it, and a double click opens it."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QTransform
from PySide6.QtWidgets import QGraphicsRectItem, QStyleOptionGraphicsItem, QToolTip, QWidget

from calcmap.core.library.case import Case
from calcmap.core.search.findings import Neighbour
from calcmap.core.search.query import supports
from calcmap.viewer import theme
from calcmap.viewer.map.tiles import Card, draw_card, tooltip_of
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.fitted import FittedSurface
from calcmap.viewer.widgets.painting import draw_hint
from calcmap.viewer.widgets.surface import View

_TRUE_PIXELS_FROM_ZOOM = 1.7


class _CardItem(QGraphicsRectItem):
    def __init__(self, board: "Board") -> None:
        super().__init__()
        self._board, self.card = board, Card(QRectF())

    def paint(self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None) -> None:
        area = painter.worldTransform().mapRect(self.card.square)
        painter.setWorldTransform(QTransform())  # frames and letters keep their size at any zoom
        draw_card(painter, self._board.state, self.card, area, self._board.shows_true_pixels)


class Board(FittedSurface):
    def __init__(self, state: AppState, closest: float, view: View | None = None) -> None:
        super().__init__((1, closest), view)
        self.state, self.hint = state, ""
        self.cards: Sequence[Card] = ()
        self._items: list[_CardItem] = []  # used again and again, since removing items can crash PySide
        self.setMinimumSize(220, 200)
        self.view.clicked.connect(self._click)
        self.view.double_clicked.connect(self._open)
        for signal in (state.pictures.arrived, state.display.changed):
            signal.connect(self.viewport().update)

    @property
    def shows_true_pixels(self) -> bool:
        return self.state.display.look.true_pixels or self.zoom >= _TRUE_PIXELS_FROM_ZOOM

    def show_cards(self, cards: Sequence[Card], hint: str = "") -> None:
        self.cards, self.hint, scale = cards, hint, self.view.points_per_unit
        while len(self._items) < len(cards):
            self._items.append(item := _CardItem(self))
            self.view.addItem(item, ignoreBounds=True)
        for item, card in zip(self._items, cards, strict=False):
            item.card = card
            item.setRect(card.square.adjusted(0, 0, 0, card.caption / scale))
            item.setOpacity(card.opacity)
        for number, item in enumerate(self._items):
            item.setVisible(number < len(cards))
        self.viewport().update()

    def tile(self, neighbour: Neighbour | None) -> QRectF:
        """Where a neighbour, or with None the query, is drawn."""
        card = next(card for card in self.cards if card.neighbour is neighbour)
        return QRectF(self.view.to_screen.mapRect(card.square))

    def card_at(self, point: QPointF) -> Card | None:
        """`point` is in the view's units."""
        under = self.scene().items(self.view.mapViewToScene(point))
        return next((item.card for item in under if isinstance(item, _CardItem)), None)

    def case_at(self, point: QPointF) -> Case | None:
        return card.case if (card := self.card_at(point)) else None

    def halo_of(self, neighbour: Neighbour) -> QColor | None:
        searching = self.state.searching
        if neighbour is searching.selected or neighbour is searching.hovered:
            return theme.LIT if neighbour is searching.selected else theme.DIM
        return theme.MARK if neighbour.case.id in searching.options.more_like else None

    def opacity_of(self, neighbour: Neighbour | None) -> float:
        """Dim while the answer is stale, and dimmer without the term that is chosen."""
        searching = self.state.searching
        unlit = neighbour and searching.lit_term and not supports(neighbour.case.labels, searching.lit_term)
        return (0.45 if searching.stale else 1.0) * (0.2 if unlit else 1.0)

    def _click(self, point: QPointF) -> None:
        if (card := self.card_at(point)) and card.neighbour:
            self.state.searching.select(card.neighbour)

    def _open(self, point: QPointF) -> None:
        self.state.open_case(case.id) if (case := self.case_at(point)) else self.reset()

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        draw_hint(painter, QRectF(self.rect()), self.hint)

    def viewportEvent(self, event: QEvent) -> bool:
        if not isinstance(event, QHelpEvent):
            return bool(super().viewportEvent(event))
        point = self.view.mapSceneToView(event.pos().toPointF())
        if case := self.case_at(point):
            card = self.card_at(point)
            more = [f"Similarity {card.neighbour.similarity:.1f} of 10"] if card and card.neighbour else []
            QToolTip.showText(event.globalPos(), tooltip_of(self.state, case, *more), self.viewport())
        else:
            QToolTip.hideText()
        return True
