"""Each feature drawn on the cluster, beside where its value falls in the library."""

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QListWidget, QWidget

from calcmap.core.arrays import Array
from calcmap.core.learning.examples import Examples
from calcmap.core.lexicon import Pathology
from calcmap.core.teaching.explanations import EXPLANATIONS, Standing, drawings, standing
from calcmap.viewer import theme
from calcmap.viewer.dialogs.base import Dialog
from calcmap.viewer.qt import polygon
from calcmap.viewer.state import AppState
from calcmap.viewer.state.pictures import CasePicture
from calcmap.viewer.widgets import painting as paint
from calcmap.viewer.widgets.basics import column, label, row
from calcmap.viewer.widgets.fitted import FittedSurface


def offer_explanation(parent: QWidget, state: AppState) -> None:
    answer, snapshot = state.searching.answer, state.libraries.snapshot
    if not (answer and answer.query and snapshot and answer.picture.outlines):
        state.notices.tell("Mark some calcifications first.")
        return
    picture, features = answer.picture, answer.query.features.measurements[0]
    outlines = list(picture.outlines)
    # As in the findings, simulated outcomes say nothing of a real cluster.
    examples = snapshot.index.examples if answer.findings.malignancy else snapshot.index.examples[np.arange(0)]

    def show(lines: dict[str, list[Array]]) -> None:
        ExplainDialog(parent, picture, lines, features, examples, snapshot.simulated)

    state.worker.submit("explain", lambda _: drawings(outlines), show)


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.2g}"


class ExplainDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        picture: CasePicture,
        lines: dict[str, list[Array]],
        features: Array,
        examples: Examples,
        simulated: bool,
    ) -> None:
        super().__init__(parent, "The features of this cluster")
        self._lines, self._features, self._examples, self._simulated = lines, features, examples, simulated
        self.features, self.drawing, self.histogram = QListWidget(), _Drawing(picture), _Histogram()
        self.features.addItems([explanation.title for explanation in EXPLANATIONS])
        self.features.setFixedWidth(self.features.sizeHintForColumn(0) + 24)
        self.value, self.meaning, self.among = label(role="strong"), label(wrap=True), label(role="dim", wrap=True)
        self.features.currentRowChanged.connect(self._show)
        right = column(self.drawing, self.value, self.meaning, self.histogram, self.among, grow=self.drawing)
        self.present(row(self.features, right, gap=12, grow=right), 900, 720)
        self.features.setCurrentRow(1)

    def _show(self, number: int) -> None:
        explanation = EXPLANATIONS[number]
        found = self.histogram.standing = standing(explanation.feature, self._features, self._examples)
        self.drawing.lines = self._lines[explanation.drawing]
        self.value.setText(f"{explanation.title}: {_rounded(found.value)} {explanation.unit}")
        self.meaning.setText(explanation.text)
        shares = " and ".join(f"{share:.0%} of the {name}" for name, share in found.below.items())
        self.among.setText(
            f"Higher than in {shares}{' simulated' * self._simulated} patients."
            if shares
            else "This library has no outcomes to set it against."
        )
        self.histogram.setVisible(bool(shares))
        self.drawing.viewport().update()
        self.update()


class _Drawing(FittedSurface):
    def __init__(self, picture: CasePicture) -> None:
        super().__init__((0.5, 20), ground=theme.BLACK)
        self._picture = picture
        self.lines: list[Array] = []

    def fit(self) -> tuple[QPointF, float]:
        lesion = self._picture.lesion
        return lesion.center(), min(self.width() / lesion.width(), self.height() / lesion.height()) / 1.25

    def drawForeground(self, painter: QPainter, rect: QRectF | QRect) -> None:
        area, to_screen = QRectF(self.rect()), self.view.to_screen
        paint.draw_picture(painter, area, self._picture, to_screen)
        paint.use_pen(painter, theme.ACCENT, 1.3)
        for line in self.lines:
            painter.drawPolyline(to_screen.map(polygon(line)))
        paint.draw_scale_bar(painter, area.adjusted(10, 10, -10, -10), self.view.points_per_unit)


class _Histogram(QWidget):
    """Malignant above the line and benign below it, so that they are told apart without colour."""

    def __init__(self) -> None:
        super().__init__()
        self.standing: Standing | None = None
        self.setFixedHeight(150)

    def paintEvent(self, event: QPaintEvent) -> None:
        if (found := self.standing) is None or not found.shares:
            return
        whole = QRectF(self.rect())
        area, tallest = whole.adjusted(90, 6, -10, -22), max(shares.max() for shares in found.shares.values())
        with paint.painting(self) as painter:
            painter.fillRect(whole, theme.CANVAS)
            for name, shares in found.shares.items():
                colour, up, width = (
                    theme.BADGES[Pathology(name)].colour,
                    name == Pathology.MALIGNANT,
                    area.width() / len(shares),
                )
                for number, share in enumerate(shares):
                    height = share / tallest * area.height() / 2
                    painter.fillRect(
                        QRectF(
                            area.left() + number * width,
                            area.center().y() + (-height - 1 if up else 1),
                            width - 2,
                            height,
                        ),
                        colour.darker(125),
                    )
                paint.draw_text(
                    painter,
                    whole.adjusted(8, 30, 0, -46),
                    name.capitalize(),
                    paint.TOP_LEFT if up else paint.BOTTOM_LEFT,
                    colour,
                )
            for end, where in zip(found.ends, (paint.BOTTOM_LEFT, paint.BOTTOM_RIGHT), strict=True):
                paint.draw_text(painter, area.adjusted(0, 0, 0, 19), _rounded(end), where, theme.DIM)
            paint.use_pen(painter, theme.LIT, 2)
            x = area.left() + found.place * area.width()
            painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))
