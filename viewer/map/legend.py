"""What the map's badges, frames and ring mean."""

from collections.abc import Collection, Sequence

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

from calcmap.core.lexicon import Pathology
from calcmap.core.search.wording import outcome_text
from calcmap.viewer import theme
from calcmap.viewer.widgets.painting import Align, draw_badge, saved, use_font, use_pen

RING = QColor("#56606a")
_LINE, _LETTERS, _SYMBOL, _BETWEEN = 18, 11, 17, 14
Symbol = Pathology | QColor | None  # an outcome's badge, or the colour of the ring, of a frame or of a caution
Entry = tuple[Symbol, str]


def legend_entries(outcomes: Collection[Pathology | None], ring_cases: int, simulated: bool) -> list[Entry]:
    entries: list[Entry] = [(each, outcome_text(each).capitalize()) for each in theme.BADGES if each in outcomes]
    entries += [(RING, f"The {ring_cases} most alike")] * bool(ring_cases) + [(theme.LIT, "Compared")]
    return entries + [(theme.ACCENT, "Simulated cases")] * simulated


def legend_height(entries: Sequence[Entry], width: float) -> float:
    return max((cell.bottom() for cell in _cells(entries, width)), default=0)


def draw_legend(painter: QPainter, area: QRectF, entries: Sequence[Entry], ink: QColor = theme.DIM) -> None:
    """From the top left of `area`, on as many lines as its width needs."""
    with saved(painter):
        painter.setFont(QFont())
        use_font(painter, _LETTERS)
        painter.translate(area.topLeft())
        for (symbol, text), cell in zip(entries, _cells(entries, area.width()), strict=True):
            centre = QPointF(cell.left() + 6, cell.center().y())
            if not isinstance(symbol, QColor):
                draw_badge(painter, centre, 6, symbol)
            elif symbol == RING:
                use_pen(painter, RING.lighter(130), 1.3)
                painter.drawEllipse(centre, 6, 6)
            elif symbol != theme.ACCENT:
                use_pen(painter, symbol, 1.5)
                painter.drawRect(QRectF(centre, centre).adjusted(-5, -5, 5, 5))
            painter.setPen(theme.ACCENT if symbol is theme.ACCENT else ink)
            painter.drawText(cell.adjusted(_SYMBOL, 0, _BETWEEN, 0), int(Align.AlignVCenter), text)


def _cells(entries: Sequence[Entry], width: float) -> list[QRectF]:
    font = QFont()
    font.setPixelSize(_LETTERS)
    metrics, cells, x, y = QFontMetricsF(font), [], 0.0, 0.0
    for _, text in entries:
        length = _SYMBOL + metrics.horizontalAdvance(text)
        if x and x + length > width:
            x, y = 0, y + _LINE
        cells.append(QRectF(x, y, length, _LINE))
        x += length + _BETWEEN
    return cells
