"""Suggested terms, each of which can be lit on the map or accepted."""

from itertools import zip_longest

from PySide6.QtCore import QPoint, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPaintEvent
from PySide6.QtWidgets import QMenu, QToolButton, QWidget

from calcmap.core.lexicon import KINDS_OF_PLEOMORPHIC, TERMS, Axis, is_suspicious, spoken
from calcmap.core.search.findings import SuggestedTerm
from calcmap.viewer import theme
from calcmap.viewer.qt import menu_text, wrapping_tooltip
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.basics import column, label, row, set_text
from calcmap.viewer.widgets.painting import Align, painting

_BY_SIMULATION = "Learned from simulated lesions, as fewer than ten patients in the library have it."


def accepted_as(state: AppState, term: str) -> list[str]:
    """The chosen cluster's accepted terms that answer to a suggestion."""
    cluster = state.images.active.cluster if state.images.active else None
    kin = KINDS_OF_PLEOMORPHIC if term == "pleomorphic" else ()
    return [own.term for own in cluster.terms if own.term in (term, *kin)] if cluster else []


class TermRow(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state = state
        self.term: SuggestedTerm | None = None
        self.accept = QToolButton()
        self.accept.setCheckable(True)
        self.accept.setStyleSheet("padding: 0 3px")
        self.accept.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.accept.setToolTip("Accept this term into your own description")
        self.accept.clicked.connect(self._toggle)
        self.setLayout(row(None, self.accept))
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_term(self, term: SuggestedTerm | None) -> None:
        self.term, accepted = term, bool(term and accepted_as(self._state, term.term))
        self.accept.setChecked(accepted)
        self.accept.setText("✓" if accepted else "+")
        self.accept.setFixedSize(self.fontMetrics().height() + 10, self.fontMetrics().height() + 4)
        self.accept.setVisible(not self._state.marking.locked)
        self.setMinimumHeight(self.accept.height())
        self.setToolTip(
            wrapping_tooltip(
                "A suspicious morphology." * bool(term and is_suspicious(term.term)),
                _BY_SIMULATION * bool(term and term.by_simulation),
                "Click to see its grounds on the cluster, and the cases with this term.",
            )
        )
        self.setVisible(term is not None)
        self.update()

    def _toggle(self) -> None:
        if self.term is None:
            return
        accepted = accepted_as(self._state, self.term.term)
        if self.term.term == "pleomorphic" and not accepted:
            self.accept.setChecked(False)
            _offer(
                self.accept,
                self._state,
                KINDS_OF_PLEOMORPHIC,
                suggested=True,
                title="BI-RADS now asks which kind",
            )
        else:
            for term in accepted or [self.term.term]:
                self._state.marking.toggle_term(term, suggested=True)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.term:
            self._state.searching.light(self.term.term)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.term is None:
            return
        area = QRectF(self.rect()).adjusted(0, 0, -self.accept.width() - 4 if self.accept.isVisible() else -8, 0)
        split = max(
            area.width() * 0.55,
            min(self.fontMetrics().horizontalAdvance("coarse heterogeneous") + 10, area.width() - 30),
        )
        bar = QRectF(split, area.center().y() - 3.5, area.width() - split, 7)
        with painting(self) as painter:
            if self._state.searching.lit_term == self.term.term:
                painter.fillRect(area, theme.CONTROL.lighter(140))
            painter.setPen(theme.TEXT if self.term.score >= 0.2 else theme.DIM)
            name = spoken(self.term.term) + " *" * self.term.by_simulation
            name = self.fontMetrics().elidedText(name, Qt.TextElideMode.ElideRight, int(split) - 4)
            painter.drawText(area.adjusted(2, 0, 0, 0), int(Align.AlignVCenter), name)
            painter.fillRect(bar, theme.CONTROL)
            bar.setWidth(bar.width() * self.term.score)
            painter.fillRect(bar, theme.DIM.lighter(120))


def _offer(
    below: QWidget,
    state: AppState,
    terms: tuple[str, ...],
    suggested: bool,
    title: str = "",
    notes: dict[str, str] | None = None,
) -> None:
    menu = QMenu(below)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    if title:
        menu.addAction(title).setEnabled(False)
    for term in terms:
        action = menu.addAction(menu_text(f"{spoken(term)}\t{(notes or {}).get(term, '')}"))
        action.setCheckable(True)
        action.setChecked(bool(accepted_as(state, term)))
        action.triggered.connect(lambda _=False, term=term: state.marking.toggle_term(term, suggested))
    menu.popup(below.mapToGlobal(QPoint(0, below.height())))


class TermList(QWidget):
    """The best few terms of one axis. The whole lexicon is behind "All"."""

    def __init__(self, state: AppState, axis: Axis, shown: int) -> None:
        super().__init__()
        self._state, self._axis = state, axis
        self.rows = [TermRow(state) for _ in range(shown)]
        self.grounds, self.rare = label(role="caution", wrap=True), label(role="dim", wrap=True)
        self.all = QToolButton()
        self.all.setText("All ▾")
        self.all.setStyleSheet(f"padding: 0 3px; color: {theme.DIM.name()}")
        self.all.setToolTip("Describe the cluster with any term of the lexicon")
        self.all.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.all.clicked.connect(self._offer_all)
        heading = row(label(axis.capitalize(), "heading"), None, self.all)
        self.setLayout(column(heading, *self.rows, self.grounds, self.rare, gap=1))

    @property
    def _terms(self) -> list[SuggestedTerm]:
        findings = self._state.searching.findings
        return [term for term in findings.terms if term.axis is self._axis] if findings else []

    def refresh(self) -> None:
        ranked, searching = [term for term in self._terms if term.is_ranked][: len(self.rows)], self._state.searching
        for each, term in zip_longest(self.rows, ranked):
            each.show_term(term)
        is_lit = any(term.term == searching.lit_term for term in self._terms)
        set_text(self.grounds, searching.grounds.sentence if searching.grounds and is_lit else "")
        rare = ", ".join(spoken(term.term) for term in self._terms if not term.is_ranked)
        notes = (
            "* Rests on simulation: too few real cases" * any(term.by_simulation for term in ranked),
            rare and f"Too few examples: {rare}",
            "The library records no such terms." * (not self._terms),
        )
        set_text(self.rare, "\n".join(filter(None, notes)))
        self.all.setVisible(not self._state.marking.locked)

    def _offer_all(self) -> None:
        scores = {term.term: f"{term.score:.2f}" for term in self._terms if term.is_ranked}
        lexicon = [name for name, term in TERMS.items() if term.axis is self._axis]
        names = tuple(name for name in dict.fromkeys(lexicon + [t.term for t in self._terms]) if name != "pleomorphic")
        if "pleomorphic" in scores:
            scores = dict.fromkeys(KINDS_OF_PLEOMORPHIC, f"{scores['pleomorphic']} as pleomorphic") | scores
        _offer(
            self.all,
            self._state,
            names,
            suggested=True,
            notes={name: scores.get(name, "too few examples") for name in names},
        )
