"""What the nearest patients turned out to have."""

from collections.abc import Callable

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QWidget

from calcmap.core.lexicon import Pathology
from calcmap.core.search import wording
from calcmap.core.search.findings import Malignancy
from calcmap.core.search.pathology import caution_for
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.basics import button, column, label, row, set_text
from calcmap.viewer.widgets.painting import draw_badge, painting


class Tally(QWidget):
    """One badge for each patient who was counted."""

    def __init__(self) -> None:
        super().__init__()
        self._outcomes: list[Pathology] = []

    def show_count(self, count: Malignancy | None) -> None:
        self.setVisible(count is not None)
        self.setFixedHeight(self.fontMetrics().height() + 6)
        if count:
            benign = count.patients - count.malignant - count.high_risk - count.not_biopsied
            self._outcomes = (
                [Pathology.MALIGNANT] * count.malignant
                + [Pathology.HIGH_RISK] * count.high_risk
                + [Pathology.BENIGN] * benign
                + [Pathology.BENIGN_WITHOUT_CALLBACK] * count.not_biopsied
            )
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with painting(self) as painter:
            for number, outcome in enumerate(self._outcomes):
                draw_badge(painter, QPointF(number + 0.5, 0.5) * self.height(), self.height() * 0.38, outcome)


class Outcomes(QWidget):
    def __init__(self, state: AppState, get_real_cases: Callable[[], object] | None) -> None:
        super().__init__()
        self._state, self._offers = state, get_real_cases is not None
        self.heading, self.tally, self.count = label(role="heading"), Tally(), label(role="strong", wrap=True)
        self.base_rate, self.estimate = label(wrap=True), label(wrap=True)
        self.caution, self.note = label(role="caution", wrap=True), label(role="dim", wrap=True)
        self.key = label(role="caution", wrap=True)
        self.real = button("Get real cases…", get_real_cases or (lambda: None), "primary")
        parts = (self.heading, self.tally, self.count, self.base_rate, self.estimate, self.caution, self.note, self.key)
        self.setLayout(column(*parts, row(self.real, None), gap=3))

    def refresh(self) -> None:
        if (findings := self._state.searching.findings) is None:
            return
        count, document = findings.malignancy, self._state.images.active
        accepted = [term.term for term in document.cluster.terms] if document and document.cluster else []
        self.heading.setText("Pathology (simulated)" if findings.simulated and count else "Pathology")
        self.tally.show_count(count)
        set_text(self.count, wording.count_text(count) if count else "")
        set_text(self.base_rate, wording.base_rate_text(count) if count else "")
        set_text(self.estimate, wording.estimate_text(count) if count else "")
        set_text(self.caution, (count.caution or caution_for(accepted) * count.is_low) if count else "")
        refined = " Filters and feedback play no part in it." * self._state.searching.options.refined
        set_text(self.note, wording.CASE_MIX + refined if count else findings.no_malignancy_because)
        self.real.setVisible(self._offers and findings.simulated and findings.holds_a_cluster and count is None)
        set_text(self.key, wording.WITHOUT_KEY * findings.fold_left_out)
