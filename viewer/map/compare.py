"""The query beside the chosen case, and how they agree and differ."""

from PySide6.QtWidgets import QWidget

from calcmap.core.search.wording import outcome_text
from calcmap.core.teaching.stages import Stage
from calcmap.viewer import theme
from calcmap.viewer.map.tiles import facts_of
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.basics import boxed, button, column, label, row, scrolled, set_text
from calcmap.viewer.widgets.pair import PairView, Side

_MOST_PHRASES = 3


class ComparePanel(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state, searching = state, state.searching
        self._shown_id: int | None = None
        self.pair = PairView()
        self.facts, self.alike, self.different = (
            label(role="dim", wrap=True),
            label(wrap=True),
            label(wrap=True),
        )
        self.other_view = button("Other view", searching.step_view, tip="The same lesion from another direction (V)")
        self.more = button("More like this", lambda: searching.give_feedback(more=True))
        self.less = button("Less like this", lambda: searching.give_feedback(more=False))
        self.more.setCheckable(True)
        self._words = scrolled(boxed(column(self.alike, self.different, self.facts, None, gap=1)))
        buttons = column(self.more, self.less, self.other_view, gap=2)
        for each in (self.more, self.less, self.other_view):
            each.setStyleSheet("padding: 2px 8px")
        self.setLayout(column(self.pair, row(self._words, buttons, margin=5, grow=self._words), gap=0, grow=self.pair))
        for signal in (
            searching.changed,
            searching.selection_changed,
            state.pictures.arrived,
            state.display.changed,
        ):
            signal.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        state, searching = self._state, self._state.searching
        neighbour = searching.selected if state.display.reveals(Stage.NEIGHBOURS) else None
        case_id = searching.selected_id if neighbour else None
        case = (
            None
            if not (neighbour and case_id)
            else state.pictures.case(case_id)
            if searching.selected_view
            else neighbour.case
        )
        if case_id != self._shown_id:
            self._shown_id = case_id
            self.pair.reset()
        right = Side()
        if case and neighbour:
            outcome = state.display.reveals(Stage.PATHOLOGY)
            title = outcome_text(case.labels.pathology).capitalize() if outcome else "Similar case"
            detail = "other view" if searching.selected_view else f"similarity {neighbour.similarity:.1f}"
            colour = theme.BADGES[case.labels.pathology].colour.lighter(120) if outcome else None
            right = Side(state.pictures.picture(case.id), f"{title}{' (simulated)' * case.simulated}, {detail}", colour)
        self.pair.outlines = state.display.look.overlays and state.display.look.outlines
        self.pair.show_pair(
            Side(searching.answer.picture, "Query", theme.ACCENT) if searching.answer and neighbour else Side(),
            right,
        )

        alike, different = (neighbour.comparison.alike, neighbour.comparison.different) if neighbour else ((), ())
        set_text(self.alike, (alike and f"Alike in {', '.join(alike[: _MOST_PHRASES + 1])}.") or "")
        set_text(
            self.different,
            f"This case: {'; '.join(different[:_MOST_PHRASES]) or 'no marked difference'}." if neighbour else "",
        )
        # A lesson's window has no room for these facts.
        set_text(self.facts, " · ".join(facts_of(state, case)) if case and not searching.frozen else "")
        self._words.setFixedHeight((3 if searching.frozen else 5) * self.facts.fontMetrics().lineSpacing() + 6)
        self.other_view.setEnabled(bool(neighbour and neighbour.other_views))
        self.more.setChecked(bool(neighbour and neighbour.case.id in searching.options.more_like))
        for feedback in (self.more, self.less):
            feedback.setEnabled(neighbour is not None)
            feedback.setVisible(not searching.frozen)
