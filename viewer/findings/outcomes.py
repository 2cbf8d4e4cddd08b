"""What the nearest patients turned out to have."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QPointF
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QWidget

from calcmap.core.lexicon import Acquisition, Pathology
from calcmap.core.search import wording
from calcmap.core.search.findings import Malignancy
from calcmap.core.search.pathology import UNKNOWN_KIND, caution_for
from calcmap.viewer.qt import wrapping_tooltip
from calcmap.viewer.state import AppState
from calcmap.viewer.state.document import Document
from calcmap.viewer.widgets.basics import boxed, button, column, label, row, set_text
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
    """The count and the estimate with one caution; or else why there is no figure, and the way forward."""

    def __init__(self, state: AppState, get_real_cases: Callable[[], object] | None) -> None:
        super().__init__()
        self._state, self._offers = state, get_real_cases is not None
        self.count, self.counted, self.tally = label(role="title"), label(wrap=True), Tally()
        self.estimate, self.base_rate = label(wrap=True), label(role="dim", wrap=True)
        self.caution, self.reason = label(role="caution", wrap=True), label(wrap=True)
        self.key = label(role="dim", wrap=True)
        self.real = button("Get real cases…", get_real_cases or (lambda: None), "primary")
        kinds = (Acquisition.DIGITAL, Acquisition.FILM)
        self.kinds = boxed(row(*(button(kind.capitalize(), partial(self._say_kind, kind)) for kind in kinds), None))
        figures = (self.count, self.counted, self.tally, self.estimate, self.base_rate, self.caution)
        self.setLayout(column(*figures, self.reason, self.kinds, row(self.real, None), self.key, gap=3))

    def _of_unknown_kind(self) -> list[Document]:
        active = self._state.images.active
        views = self._state.marking.linked(active) if active else []
        return [document for document, _ in views if document.image.acquisition is None]

    def _say_kind(self, kind: Acquisition) -> None:
        self._state.images.correct(self._of_unknown_kind(), acquisition=kind)

    def refresh(self) -> None:
        if (findings := self._state.searching.findings) is None:
            return
        count, document = findings.malignancy, self._state.images.active
        accepted = [term.term for term in document.cluster.terms] if document and document.cluster else []
        self.tally.show_count(count)
        set_text(self.count, f"{count.malignant} of {count.patients}" if count else "")
        set_text(self.counted, wording.counted_text(count, findings.simulated) if count else "")
        set_text(self.estimate, wording.estimate_text(count) if count else "")
        set_text(self.base_rate, wording.base_rate_text(count) if count else "")
        warning = (count.caution or caution_for(accepted) * count.is_low) if count else ""
        set_text(self.caution, warning or wording.CASE_MIX * bool(count))
        self.setToolTip(wrapping_tooltip(wording.CASE_MIX, "Filters and feedback play no part in it.") * bool(count))
        set_text(self.reason, findings.no_malignancy_because)
        self.kinds.setVisible(findings.no_malignancy_because == UNKNOWN_KIND and not self._state.marking.locked)
        self.real.setVisible(self._offers and findings.simulated and findings.holds_a_cluster and count is None)
        set_text(self.key, wording.WITHOUT_KEY * findings.fold_left_out)
