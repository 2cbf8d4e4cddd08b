"""The query among its neighbours. The map's units are the points of its first view, from the query's centre."""

from itertools import cycle

import numpy as np
from PySide6.QtCore import QEasingCurve, QEvent, QPointF, QRect, QRectF, Qt, QVariantAnimation
from PySide6.QtGui import QColor, QFont, QPainter

from calcmap.core.arrays import Array
from calcmap.core.layout.mosaic import Mosaic, fill_pane
from calcmap.core.layout.regions import TermRegion, term_regions
from calcmap.core.lexicon import spoken
from calcmap.core.search.findings import Findings, Neighbour
from calcmap.core.teaching.stages import Stage
from calcmap.viewer import theme
from calcmap.viewer.map.board import Board
from calcmap.viewer.map.legend import RING, Entry, draw_legend, legend_entries, legend_height
from calcmap.viewer.map.tiles import CAPTION, Card, square
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.painting import Align, saved, use_font, use_pen

_GLIDE_MS = 280
_MARGIN = 4
_RANKS_FROM = 94  # points of a tile's side
_TOUCHING = 1.4  # heights of a tile with its caption
_REGION_LINE = 15  # under each caption while regions are named
_REGION_COLOURS = "#9b8cf0", "#4fc3c0", "#a3be4c", "#c9ced3", "#e08fb0"  # unlike those of malignant and benign


class SimilarMap(Board):
    def __init__(self, state: AppState) -> None:
        super().__init__(state, closest=30)
        self._findings: Findings | None = None
        self._mosaic: Mosaic | None = None
        self._fitted_to: object = None
        self._from: dict[int, Array] = {}  # where each lesion was when the findings changed
        self._legend_height = 0.0
        self.regions: list[TermRegion] = []
        self.glide = QVariantAnimation(self, startValue=0.0, endValue=1.0, duration=_GLIDE_MS)
        self.glide.setEasingCurve(QEasingCurve.Type.OutCubic)
        self.glide.valueChanged.connect(self._deal)
        self.glide.finished.connect(self._deal)
        self.scene().sigMouseMoved.connect(self._hover)
        for signal in (state.searching.changed, state.display.changed):
            signal.connect(self._refresh)
        state.searching.selection_changed.connect(self._deal)
        self._refresh()

    @property
    def _neighbours(self) -> tuple[Neighbour, ...]:
        return self._findings.neighbours if self._findings else ()

    @property
    def _revealed(self) -> bool:
        return bool(self._neighbours) and self.state.display.reveals(Stage.NEIGHBOURS)

    def _refresh(self) -> None:
        findings, before = self.state.searching.findings, None
        if findings is not self._findings:
            self._from = dict(zip((n.lesion for n in self._neighbours), self._centres(), strict=True))
            self._findings = findings
            self.glide.stop()
            if self._from and findings:
                before = np.reshape([self._from.get(n.lesion, (np.nan, np.nan)) for n in self._neighbours], (-1, 2))
            else:
                self.reset()
        self._arrange(before)
        self.refit()
        if before is not None:
            self.glide.start()

    def fit(self) -> tuple[QPointF, float]:
        self._arrange()
        return QPointF(0, (self._legend_height + (self._mosaic.caption if self._mosaic else 0)) / 2), 1.0

    def moved(self) -> None:
        self._deal()

    def _arrange(self, before: Array | None = None) -> None:
        neighbours, named = self._neighbours, self.state.display.look.term_regions
        width, height = self.view.width() - 2 * _MARGIN, self.view.height() - 2 * _MARGIN
        if self._fitted_to == (wanted := (self._findings, width, height, named)):
            return
        self._fitted_to, self._mosaic, self.regions = wanted, None, []
        if neighbours:
            # Room is kept for the badges that are not revealed yet, so that no tile moves when they are.
            self._legend_height = legend_height(self._entries(True, len(neighbours)), width - 2 * _MARGIN)
            positions = np.array([n.position or n.place for n in neighbours])
            caption = CAPTION + named * _REGION_LINE
            self._mosaic = fill_pane(positions, width, height - self._legend_height, caption, before)
            if named:
                reach = _TOUCHING * (self._mosaic.side + self._mosaic.caption)
                self.regions = term_regions(self._mosaic.centres, [n.case.labels.morphology for n in neighbours], reach)

    def _progress(self) -> float:
        return float(self.glide.currentValue()) if self.glide.state() == QVariantAnimation.State.Running else 1.0

    def _centres(self) -> Array:
        """(n_neighbours, 2), on their way from where they were."""
        if self._mosaic is None:
            return np.zeros((0, 2))
        ends = self._mosaic.centres
        starts = [self._from.get(n.lesion, end) for n, end in zip(self._neighbours, ends, strict=True)]
        return np.asarray(ends + (starts - ends) * (1 - self._progress()))

    def _deal(self) -> None:
        if not (self._revealed and (mosaic := self._mosaic)):
            self.show_cards([], self._why_empty())
            return
        share = CAPTION / (CAPTION + self.state.display.look.term_regions * _REGION_LINE)
        caption = min(mosaic.caption * share * self.zoom, CAPTION)
        cards = [
            Card(
                square(QPointF(*centre), mosaic.side),
                neighbour.case,
                neighbour,
                f"#{rank}" if mosaic.side * self.zoom >= _RANKS_FROM else "",
                caption=caption,
                halo=self.halo_of(neighbour),
                opacity=self.opacity_of(neighbour) * (1 if neighbour.lesion in self._from else self._progress()),
            )
            for rank, (neighbour, centre) in enumerate(zip(self._neighbours, self._centres().tolist(), strict=True), 1)
        ]
        query = Card(
            square(QPointF(), mosaic.query_side), title="Query", caption=caption, opacity=self.opacity_of(None)
        )
        self.show_cards([*cards, query])

    def _why_empty(self) -> str:
        if not self.state.display.reveals(Stage.NEIGHBOURS):
            return "Similar cases are not revealed yet."
        return "No case passes the filters." if self._findings else self.state.searching.obstacle or "Searching…"

    def _entries(self, outcomes: bool, ring_cases: int) -> list[Entry]:
        cases = [neighbour.case for neighbour in self._neighbours]
        shown = {case.labels.pathology for case in cases if outcomes}
        return legend_entries(shown, ring_cases, any(case.simulated for case in cases))

    def drawBackground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        super().drawBackground(painter, rect)
        if not (self._revealed and (mosaic := self._mosaic)):
            return
        with saved(painter):
            if mosaic.ring and not self.regions:
                use_pen(painter, RING.darker(135))
                painter.setBrush(theme.PANEL.lighter(125))
                painter.drawEllipse(self.view.to_screen.mapRect(square(QPointF(), 2 * mosaic.ring.radius)))
            terms = dict.fromkeys(region.term for region in self.regions)
            colours = dict(zip(terms, cycle(_REGION_COLOURS), strict=False))
            for region in self.regions:
                self._draw_region(painter, mosaic, region, QColor(colours[region.term]))

    def _draw_region(self, painter: QPainter, mosaic: Mosaic, region: TermRegion, colour: QColor) -> None:
        """A tinted ground under its tiles, with the term under the most central one."""
        to_screen, rim = self.view.to_screen, 0.03 * mosaic.side
        grounds = {
            row: to_screen.mapRect(self.cards[row].square.adjusted(-rim, -rim, rim, mosaic.caption + rim))
            for row in region.cases
        }
        tint = colour.darker(380)
        for first, second in region.links:
            one, other = grounds[first], grounds[second]
            start = QPointF(max(one.left(), other.left()), max(one.top(), other.top()))
            end = QPointF(min(one.right(), other.right()), min(one.bottom(), other.bottom()))
            painter.fillRect(QRectF(start, end).normalized().toAlignedRect(), tint)  # the gap between them
        for ground in grounds.values():
            painter.fillRect(ground.toAlignedRect(), tint)
        card = self.cards[region.cases[0]]
        tile = to_screen.mapRect(card.square)
        line = QRectF(tile.left() - rim, tile.bottom() + card.caption + 1, tile.width() + 2 * rim, 0.85 * card.caption)
        use_font(painter, max(round(0.66 * card.caption), 1), QFont.Weight.DemiBold)
        painter.setPen(colour.lighter(120))
        name = painter.fontMetrics().elidedText(spoken(region.term), Qt.TextElideMode.ElideRight, round(line.width()))
        painter.drawText(line, int(Align.AlignCenter), name)

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        super().drawForeground(painter, rect)
        if self._revealed and (mosaic := self._mosaic):
            strip = QRectF(self.rect()).adjusted(0, self.height() - self._legend_height - _MARGIN, 0, 0)
            painter.fillRect(strip, theme.CANVAS)
            ring_cases = mosaic.ring.cases if mosaic.ring and not self.regions else 0
            entries = self._entries(self.state.display.reveals(Stage.PATHOLOGY), ring_cases)
            draw_legend(painter, strip.adjusted(2 * _MARGIN, 2, -2 * _MARGIN, 0), entries)

    def _hover(self, position: QPointF) -> None:
        card = self.card_at(self.view.mapSceneToView(position))
        self.state.searching.hover(card.neighbour if card else None)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.state.searching.hover(None)
