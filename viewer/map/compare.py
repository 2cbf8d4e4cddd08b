"""The query beside the chosen case, and how they differ."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QWidget

from calcmap.core.features.comparison import Dimensions
from calcmap.core.search.wording import length_text, outcome_text
from calcmap.core.teaching.stages import Stage
from calcmap.viewer import theme
from calcmap.viewer.map.tiles import facts_of
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.basics import boxed, button, column, label, narrowable, row, scrolled, set_text
from calcmap.viewer.widgets.pair import PairView, Side

_MOST_PHRASES = 3
_MEASURES = {
    "Count": "The number of marked calcifications",
    "Extent": "The greatest dimension of the cluster",
    "Size": "The median length of one calcification’s outline",
    "Spacing": "The median distance from a calcification to its nearest, centre to centre",
}


def _texts(dimensions: Dimensions | None) -> list[str]:
    if dimensions is None:
        return [""] * len(_MEASURES)
    fine = (f"{mm:.1f} mm" if mm else "–" for mm in (dimensions.size_mm, dimensions.spacing_mm))
    return [str(dimensions.count), length_text(dimensions.extent_mm) if dimensions.extent_mm else "–", *fine]


class PairedNumbers(QWidget):
    def __init__(self) -> None:
        super().__init__()
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 4)
        grid.setVerticalSpacing(1)
        grid.setHorizontalSpacing(10)
        for line, (name, meaning) in enumerate(_MEASURES.items(), start=1):
            grid.addWidget(heading := label(name, "dim"), line, 0)
            heading.setToolTip(meaning)
        self.columns = [[label() for _ in _MEASURES] for _ in range(2)]
        for place, heading in enumerate((label("Query", "caution"), label("This case", "dim"))):
            for line, cell in enumerate((heading, *self.columns[place])):
                grid.addWidget(cell, line, place + 1, Qt.AlignmentFlag.AlignRight)

    def show_sides(self, sides: tuple[Side, Side]) -> None:
        self.setVisible(any(side.caption for side in sides))
        for cells, side in zip(self.columns, sides, strict=True):
            for cell, text in zip(cells, _texts(side.picture.dimensions if side.picture else None), strict=True):
                cell.setText(text)


class ComparePanel(QWidget):
    def __init__(self, state: AppState) -> None:
        super().__init__()
        self._state, searching = state, state.searching
        self._shown_id: int | None = None
        self.pair, self.numbers = PairView(windowing=True), PairedNumbers()
        self.facts, self.different = narrowable(label(role="dim", wrap=True)), label(wrap=True)
        self.other_view = button("Other view", searching.step_view, tip="The same lesion from another direction (V)")
        self.more = button("More like this", lambda: searching.give_feedback(more=True))
        self.less = button("Less like this", lambda: searching.give_feedback(more=False))
        self.more.setCheckable(True)
        words = scrolled(boxed(column(self.different, self.facts, None, gap=4)))
        words.setMinimumHeight(1)
        for each in (self.more, self.less, self.other_view):
            each.setStyleSheet("padding: 2px 6px")
        beside = boxed(
            column(self.numbers, words, row(self.more, self.less, gap=3), self.other_view, margin=6, gap=3, grow=words)
        )
        beside.setMaximumWidth(320)
        self.setLayout(both := row(self.pair, beside, gap=2))
        both.setStretch(0, 9)
        both.setStretch(1, 4)
        for signal in (
            searching.changed,
            searching.selection_changed,
            state.pictures.arrived,
            state.display.changed,
        ):
            signal.connect(self._refresh)
        state.viewport.changed.connect(self._follow_inversion)
        self._refresh()

    def _follow_inversion(self) -> None:
        if (active := self._state.images.active) and active.inverted != self.pair.greys.inverted:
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
            right = Side(
                state.pictures.picture(case.id), f"{title}{' (simulated)' * case.simulated}", colour, detail=detail
            )
        look, active = state.display.look, state.images.active
        grounds = searching.grounds if look.overlays and not searching.stale else None
        left = (
            Side(searching.answer.picture, "Query", theme.ACCENT, grounds) if searching.answer and neighbour else Side()
        )
        self.pair.outlines = look.overlays and look.outlines
        self.pair.show_pair(left, right, enhanced=look.enhanced, inverted=bool(active and active.inverted))
        self.numbers.show_sides(self.pair.sides)

        both_marked = all(side.picture and side.picture.outlines for side in self.pair.sides)
        different = neighbour.comparison.different if neighbour and both_marked and not searching.selected_view else ()
        set_text(self.different, f"This case: {'; '.join(different[:_MOST_PHRASES])}." if different else "")
        # A lesson's window has no room for these facts.
        facts = sorted(facts_of(state, case), key=case.case_id.__eq__) if case and not searching.frozen else []
        set_text(self.facts, " · ".join(facts))
        self.other_view.setVisible(bool(neighbour and neighbour.other_views))
        self.more.setChecked(bool(neighbour and neighbour.case.id in searching.options.more_like))
        for feedback in (self.more, self.less):
            feedback.setEnabled(neighbour is not None)
            feedback.setVisible(not searching.frozen)
