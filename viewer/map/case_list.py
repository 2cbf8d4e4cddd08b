"""Cases as a list."""

from PySide6.QtCore import (
    QModelIndex,
    QPersistentModelIndex,
    QPointF,
    QRectF,
    QSignalBlocker,
    QSize,
    Qt,
)
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from calcmap.core.library.case import Case
from calcmap.core.search.query import supports
from calcmap.core.search.wording import outcome_text, terms_text
from calcmap.core.teaching.stages import Stage
from calcmap.viewer import theme
from calcmap.viewer.map.tiles import tooltip_of
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.painting import Align, draw_badge, draw_tile, saved

ModelIndex = QModelIndex | QPersistentModelIndex


class CaseList(QListWidget):
    """Cases, each with a thumbnail, its outcome and its terms."""

    def __init__(self, state: AppState, ids: bool = False) -> None:
        """With `ids`, each case's id stands where a similarity would."""
        super().__init__()
        self.app, self.shows_ids = state, ids
        self.cases: list[Case] = []
        self.hovered = -1
        self.setItemDelegate(_CaseRow(self))
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setMinimumHeight(110)
        state.display.changed.connect(self.viewport().update)

    def show_cases(self, cases: list[Case], figures: list[str] | None = None) -> None:
        with QSignalBlocker(self):
            self.clear()
            self.cases = cases
            for case, figure in zip(
                cases, figures or [case.case_id[-36:] * self.shows_ids for case in cases], strict=True
            ):
                item = QListWidgetItem(figure, self)
                item.setToolTip(tooltip_of(self.app, case))


class _CaseRow(QStyledItemDelegate):
    def __init__(self, cases: CaseList) -> None:
        super().__init__(cases)
        self._list = cases

    def sizeHint(self, option: QStyleOptionViewItem, index: ModelIndex) -> QSize:
        return QSize(100, 2 * self._list.fontMetrics().height() + 20)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: ModelIndex) -> None:
        state, case, area = self._list.app, self._list.cases[index.row()], QRectF(option.rect)
        metrics, outcome = self._list.fontMetrics(), state.display.reveals(Stage.PATHOLOGY)
        figure = "" if self._list.shows_ids and state.display.look.private else index.data()
        with saved(painter):
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            if option.state & QStyle.StateFlag.State_Selected or index.row() == self._list.hovered:
                painter.fillRect(area, theme.CONTROL.lighter(100 if index.row() == self._list.hovered else 135))
            if state.searching.lit_term and not supports(case.labels, state.searching.lit_term):
                painter.setOpacity(0.3)
            tile = QRectF(area.left() + 3, area.top() + 3, area.height() - 6, area.height() - 6)
            draw_tile(painter, tile, state.pictures.thumbnail(case))
            text = area.adjusted(area.height() + 4, 8, -6, -8)
            painter.setPen(theme.DIM)
            painter.drawText(text, int(Align.AlignTop | Align.AlignRight), figure)
            terms = terms_text(case) if state.display.reveals(Stage.TERMS) else ""
            painter.drawText(
                text,
                int(Align.AlignBottom),
                metrics.elidedText(terms, Qt.TextElideMode.ElideRight, int(text.width())),
            )
            if outcome:
                radius = metrics.height() * 0.42
                draw_badge(
                    painter,
                    text.topLeft() + QPointF(radius, metrics.height() / 2),
                    radius,
                    case.labels.pathology,
                )
                text.setLeft(text.left() + 2 * radius + 6)
            title = (
                outcome_text(case.labels.pathology).capitalize() if outcome else f"Case {index.row() + 1}"
            ) + " (simulated)" * case.simulated
            painter.setPen(theme.TEXT)
            room = int(text.width()) - metrics.horizontalAdvance(figure) - 6
            painter.drawText(text, int(Align.AlignTop), metrics.elidedText(title, Qt.TextElideMode.ElideRight, room))
