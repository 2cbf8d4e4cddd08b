"""The right-hand column."""

from collections.abc import Callable

from PySide6.QtWidgets import QGraphicsOpacityEffect, QWidget

from calcmap.core.lexicon import Axis, spoken
from calcmap.core.search.wording import cluster_text, recorded_text
from calcmap.core.teaching.stages import Stage
from calcmap.viewer.findings.outcomes import Outcomes
from calcmap.viewer.findings.ranked import RankedList
from calcmap.viewer.findings.terms import TermList
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.basics import boxed, column, label, scrolled, set_text


class FindingsPanel(QWidget):
    def __init__(self, state: AppState, get_real_cases: Callable[[], object] | None = None) -> None:
        super().__init__()
        self._state = state
        self.summary, self.recorded = label(role="strong", wrap=True), label(role="dim", wrap=True)
        self.accepted, self.advice = label(role="caution", wrap=True), label(wrap=True)
        self.morphology, self.distribution = (
            TermList(state, Axis.MORPHOLOGY, 4),
            TermList(state, Axis.DISTRIBUTION, 2),
        )
        self.outcomes, self.ranked = Outcomes(state, get_real_cases), RankedList(state)
        self._nearest = boxed(column(label("Most similar", "heading"), self.ranked, gap=3, grow=self.ranked))
        answer = column(self.outcomes, self.morphology, self.distribution, self._nearest, gap=4, grow=self._nearest)
        answer.addStretch()
        self._answer = boxed(answer)
        self._dimming = QGraphicsOpacityEffect(self, opacity=0.4)
        self._answer.setGraphicsEffect(self._dimming)
        content = column(
            self.summary,
            self.recorded,
            self.accepted,
            self.advice,
            self._answer,
            margin=9,
            gap=3,
            grow=self._answer,
        )
        content.addStretch()
        self.setLayout(column(scrolled(boxed(content))))
        self.setMinimumWidth(230)
        for signal in (state.searching.changed, state.searching.selection_changed, state.display.changed):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        state, reveals, document = self._state, self._state.display.reveals, self._state.images.active
        cluster = document.cluster if document and document.image.spacing and reveals(Stage.CALCIFICATIONS) else None
        views = len(state.marking.linked(document)) if document else 0
        summary = (
            cluster_text(document.image, cluster) + f", searched in {views} views" * (views > 1)
            if document and cluster
            else ""
        )
        empty = found if (found := state.searching.findings) and not found.holds_a_cluster else None
        set_text(self.summary, "No cluster here" if empty else summary)
        case = document.case if document and reveals(Stage.PATHOLOGY) else None
        set_text(self.recorded, recorded_text(case.labels) if case else "")
        terms = ", ".join(spoken(term.term) for term in cluster.terms) if cluster and reveals(Stage.TERMS) else ""
        set_text(self.accepted, terms and f"Described as {terms}")
        advice = empty.no_malignancy_because.removeprefix("No cluster here. ") if empty else ""
        set_text(self.advice, advice)

        self._answer.setVisible(state.searching.findings is not None)
        if (findings := state.searching.findings) is None:
            return
        self._dimming.setEnabled(state.searching.stale)
        stages = (
            (self.morphology, Stage.TERMS),
            (self.distribution, Stage.TERMS),
            (self.outcomes, Stage.PATHOLOGY),
            (self._nearest, Stage.NEIGHBOURS),
        )
        for part, stage in stages:
            part.setVisible(reveals(stage) and (findings.holds_a_cluster or part is self._nearest))
        for each in (self.morphology, self.distribution, self.outcomes, self.ranked):
            each.refresh()
