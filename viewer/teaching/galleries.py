"""The illustrated lexicon, the look-alikes, and drawing cases for a quiz."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtWidgets import QListWidget, QWidget

from calcmap.core.lexicon import TERMS, Axis, spoken
from calcmap.core.library.library import Library
from calcmap.core.progress import Progress
from calcmap.core.search.wording import outcome_text, terms_text
from calcmap.core.teaching.exemplars import Difficulty, draw_cases
from calcmap.core.teaching.generated import lesson_of_cases, lesson_of_pairs
from calcmap.core.teaching.glossary import definition_of
from calcmap.core.teaching.lesson import Lesson
from calcmap.viewer import theme
from calcmap.viewer.dialogs.base import Dialog
from calcmap.viewer.map.board import Board
from calcmap.viewer.map.tiles import Card
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.basics import button, choice, column, form, label, number_box, row
from calcmap.viewer.widgets.pair import PairView, Side

EXAMPLES = 6
_ACROSS, _PITCH = 3, QPointF(1.05, 1.14)
Compose = Callable[[Library, Progress], Lesson]
Use = Callable[[Compose, bool], None]  # makes the lesson, and with True opens it as a quiz


def _use_buttons(dialog: Dialog, use: Use, compose: Compose) -> list[QWidget]:
    def go(as_quiz: bool) -> None:
        use(compose, as_quiz)
        dialog.close()

    return [button("Make a lesson of these", partial(go, False)), button("Make a quiz of these", partial(go, True))]


class LexiconDialog(Dialog):
    def __init__(self, parent: QWidget, state: AppState, typical: dict[str, list[int]], use: Use) -> None:
        super().__init__(parent, "The lexicon, with typical cases")
        self._typical, self._names = typical, list(dict.fromkeys([*TERMS, *typical]))
        self.terms, self.gallery = QListWidget(), _Examples(state)
        self.terms.addItems([spoken(name) for name in self._names])
        self.terms.setFixedWidth(self.terms.sizeHintForColumn(0) + 30)
        self.heading, self.definition = label(role="strong"), label(wrap=True)
        self.definition.setMinimumHeight(3 * self.fontMetrics().lineSpacing())
        self.terms.currentRowChanged.connect(self._show)
        best = list(dict.fromkeys(cases[0] for cases in typical.values() if cases))
        buttons = _use_buttons(
            self, use, lambda library, progress: lesson_of_cases("Typical cases", library, best, progress)
        )
        note = label(
            "No radiologist has reviewed these words. The lesson takes each term’s first case.", "dim", wrap=True
        )
        right = column(
            self.heading,
            self.definition,
            self.gallery,
            row(note, *buttons, grow=note),
            grow=self.gallery,
        )
        self.present(row(self.terms, right, gap=12, grow=right), 1000, 720)
        self.terms.setCurrentRow(0)

    def _show(self, number: int) -> None:
        name = self._names[number]
        kind = TERMS[name].axis if name in TERMS else "this library’s own term"
        self.heading.setText(f"{spoken(name).capitalize()} ({kind})")
        self.definition.setText(definition_of(name))
        self.gallery.cases = self._typical.get(name, [])
        self.gallery.reset()


class _Examples(Board):
    def __init__(self, state: AppState) -> None:
        super().__init__(state, closest=12)
        self.cases: Sequence[int] = ()
        state.pictures.arrived.connect(self.moved)

    def fit(self) -> tuple[QPointF, float]:
        """A tile's side is the unit."""
        width, height = _ACROSS * _PITCH.x(), EXAMPLES // _ACROSS * _PITCH.y()
        scale = min(self.view.width() / width, self.view.height() / height)
        return QPointF(width - _PITCH.x() + 1, height - 0.06) / 2, max(scale, 1)

    def moved(self) -> None:
        cards = [
            Card(
                QRectF(number % _ACROSS * _PITCH.x(), number // _ACROSS * _PITCH.y(), 1, 1),
                case,
                title="Simulated" * case.simulated,
            )
            for number, case in enumerate(map(self.state.pictures.case, self.cases))
            if case
        ]
        self.show_cards(cards, "" if self.cases else "The open library has no case with this term.")


class LookAlikesDialog(Dialog):
    def __init__(self, parent: QWidget, state: AppState, pairs: list[tuple[int, int]], use: Use) -> None:
        super().__init__(parent, "Look-alikes with opposite outcomes")
        self._state, self._pairs = state, pairs
        self.pairs, self.pair = QListWidget(), PairView()
        self.pairs.addItems([f"Pair {number}" for number in range(1, len(pairs) + 1)])
        self.pairs.setFixedWidth(110)
        self.pairs.currentRowChanged.connect(self._refresh)
        state.pictures.arrived.connect(self._refresh)
        buttons = _use_buttons(
            self, use, lambda library, progress: lesson_of_pairs("Look-alikes", library, pairs, progress)
        )
        right = column(
            self.pair,
            row(label("The most alike come first. Both are at one scale.", "dim"), None, *buttons),
            grow=self.pair,
        )
        self.present(row(self.pairs, right, gap=12, grow=right), 1080, 620)
        self.pairs.setCurrentRow(0)

    def _refresh(self) -> None:
        pictures, sides = self._state.pictures, []
        for case_id in self._pairs[self.pairs.currentRow()]:
            if case := pictures.case(case_id):
                outcome = outcome_text(case.labels.pathology).capitalize() + " (simulated)" * case.simulated
                caption = f"{outcome}\n{terms_text(case)}"
                sides.append(
                    Side(pictures.picture(case_id), caption, theme.BADGES[case.labels.pathology].colour.lighter(120))
                )
        if len(sides) == 2:
            self.pair.show_pair(*sides)


class DrawDialog(Dialog):
    def __init__(self, parent: QWidget, terms: dict[str, Axis], use: Use) -> None:
        super().__init__(parent, "A quiz from this library", "Start")
        self._use = use
        self.term = choice([("Any", ""), *((spoken(term), term) for term in sorted(terms))])
        self.difficulty, self.count = (
            choice((level.capitalize(), level.value) for level in Difficulty),
            number_box(1, 50, 10),
        )
        self.present(column(form(("Term", self.term), ("Difficulty", self.difficulty), ("Cases", self.count))))

    def act(self) -> None:
        wanted = self.count.value(), self.term.currentData(), Difficulty(self.difficulty.currentData())
        title = f"Quiz of {datetime.now():%d %b %Y, %H:%M}"
        self._use(
            lambda library, progress: lesson_of_cases(
                title, library, draw_cases(library.snapshot(), *wanted), progress
            ),
            True,
        )
