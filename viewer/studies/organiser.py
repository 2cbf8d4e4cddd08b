"""Running a study: sending it out, taking scores in, and what can be learned from them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget
from shiboken6 import isValid

from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError
from calcmap.core.library.case_file import CaseFile
from calcmap.core.library.library import Library
from calcmap.core.progress import Progress
from calcmap.core.report import Report, counted
from calcmap.core.similarity import MEASURES, READERS
from calcmap.core.studies import analysis, scores
from calcmap.core.studies.agreement import Panel, consensus
from calcmap.core.studies.showings import local_sheets
from calcmap.core.studies.study import SUFFIX, Study, export_study, save_study
from calcmap.viewer.dialogs.base import Ask, Dialog, choose_destination, choose_files
from calcmap.viewer.dialogs.export_preview import Leaving, LeavingDialog
from calcmap.viewer.faults import message_for
from calcmap.viewer.qt import menu_text
from calcmap.viewer.state import AppState
from calcmap.viewer.studies.reader import ReaderWindow
from calcmap.viewer.widgets.bars import ProgressLine
from calcmap.viewer.widgets.basics import boxed, button, choice, column, empty, label, row, scrolled, set_text, tick_box

_ROUND = 100


def begin_reading(parent: QWidget, store: CaseFile, study: Study, then: Callable[[], object] | None = None) -> None:
    def read(name: str) -> None:
        window = ReaderWindow(parent, store, study, name)
        if then:
            window.closed.connect(then)

    begun = [sheet.reader for sheet in local_sheets(study)]
    question = "Your name or initials. Give the same each time, and you go on where you stopped."
    Ask(parent, study.title, question, begun[0] if len(begun) == 1 else "", read)


class StudyDialog(Dialog):
    def __init__(self, parent: QWidget, state: AppState, library: Library, study: Study) -> None:
        super().__init__(parent, study.title)
        self._parent, self._state, self._library, self.study = parent, state, library, study
        self._panel, self._trains = Panel.of(study, []), False
        self.chosen: list[str] = []
        self._picked_by_hand = False
        self.report: Report | None = None
        self._content, self._readers = column(), column(gap=2)
        self.measure = choice((MEASURES[name].title, name) for name in reversed(READERS))
        self.in_use = label(role="dim", wrap=True)
        steps = column(
            label("1. Read", "heading"),
            button("Save the study for readers…", self._offer_export),
            button("Read it here…", lambda: begin_reading(self._parent, library, self.study, self.analyse)),
            label("2. Collect", "heading"),
            button(
                "Take in scores…",
                lambda: choose_files(
                    self,
                    "Readers’ scores",
                    f"Scores (*{scores.SUFFIX} *.csv *.tsv *.txt *.xlsx *.xls)",
                    self.take_in,
                    many=True,
                ),
            ),
            button("Save all scores as CSV…", partial(self._save, "scores.csv", self._export_scores)),
            label("3. Choose readers", "heading"),
            self._readers,
            label("4. Learn", "heading"),
            button("Train and compare", self._train),
            button(f"Add the {_ROUND} most telling pairs", self._next_round),
            self.measure,
            button("Adopt it for the library", self._adopt, "primary"),
            button("Go back to CalcMap’s own", lambda: self._change(lambda _: analysis.go_back(library), "")),
            self.in_use,
            None,
            gap=4,
        )
        side = scrolled(boxed(steps))
        side.setFixedWidth(steps.sizeHint().width() + 24)
        body = row(side, self._content, gap=12, grow=self._content)
        self.present(column(body, row(ProgressLine(state.worker), None), grow=body), 1280, 780)
        self.finished.connect(lambda: state.worker.drop(self))
        self.analyse()

    def analyse(self) -> None:
        if not isValid(self):  # a reader's window may outlast it
            return
        library, study, trains, by_hand = (
            self._library,
            self.study,
            self._trains,
            self.chosen if self._picked_by_hand else None,
        )

        def work(progress: Progress) -> tuple[Panel, list[str], Report, str]:
            import calcmap.viewer.widgets.report  # noqa: F401 (pyqtgraph loads here, off the UI thread)

            scores.merge(library, study, local_sheets(study))
            panel, snapshot = Panel.of(study, scores.sheets_in(library, study)), library.snapshot()
            chosen = panel.most_consistent() if by_hand is None else by_hand
            return (
                panel,
                chosen,
                analysis.analyse(snapshot, study, panel, chosen, trains, progress),
                snapshot.default_measure,
            )

        self._state.worker.submit(self, work, self._show, "Analysing", self._fail)

    def _show(self, found: tuple[Panel, list[str], Report, str]) -> None:
        from calcmap.viewer.widgets.report import report_view

        self._panel, self.chosen, self.report, measure = found
        for layout in (self._content, self._readers):
            empty(layout)
        self._content.addWidget(report_view(self.report))
        for reader in self._panel.readers:
            box = tick_box(menu_text(reader[:28]), reader in self.chosen)
            box.toggled.connect(partial(self._choose, reader))
            self._readers.addWidget(box)
        if not self._panel.readers:
            self._readers.addWidget(label("No scores yet", "dim"))
        self.in_use.setText(f"The library now uses: {MEASURES[measure].title}")

    def _fail(self, error: BaseException) -> None:
        if self.isVisible():
            set_text(self.problem, message_for(error))

    def _choose(self, reader: str, chosen: bool) -> None:
        self.chosen, self._picked_by_hand = [name for name in self.chosen if name != reader] + [reader] * chosen, True
        self.analyse()

    def _train(self) -> None:
        self._trains = True
        self.analyse()

    def _change(self, work: Callable[[Progress], object], activity: str) -> None:
        """A line that `work` returns is shown. The change goes on even if the dialog is closed."""
        state = self._state

        def done(said: object) -> None:
            state.libraries.refresh()
            state.searching.set_options(measure="")
            if isValid(self):
                self.study = said if isinstance(said, Study) else self.study
                set_text(self.problem, said if isinstance(said, str) else "")
                self.analyse()

        def fail(error: BaseException) -> None:
            self._fail(error) if isValid(self) else state.notices.failure(error)

        state.worker.submit(object(), work, done, activity, fail)

    def _save(self, name: str, write: Callable[[Path, Progress], None]) -> None:
        def save(path: Path) -> None:
            self._change(lambda progress: write(path, progress) or f"Saved {path.name}.", "Saving")  # type: ignore[func-returns-value]

        choose_destination(self, "Save", name, f"*{Path(name).suffix}", save)

    def _offer_export(self) -> None:
        library, cases = self._library, self.study.cases
        LeavingDialog(
            self,
            self._state,
            f"These {counted(len(cases), 'crop')} will leave as “{self.study.title}”, with no label, id or score.",
            len(cases),
            lambda row: Leaving.of_case(f"Crop {row + 1}", library, cases[row]),
            lambda _: self._save(f"study{SUFFIX}", self._export),
            all_or_none=True,
        )

    def _export(self, path: Path, progress: Progress) -> None:
        export_study(self._library, self.study, path, progress)

    def _export_scores(self, path: Path, _: Progress) -> None:
        scores.save_scores_table(path, self._library, self.study, scores.sheets_in(self._library, self.study))

    def take_in(self, paths: list[Path]) -> None:
        library, study = self._library, self.study

        def merge(_: Progress) -> str:
            new, problems = 0, []
            for path in paths:
                try:
                    new += scores.merge_file(library, study, path)
                except CalcMapError as error:
                    problems.append(str(error))
            return "\n".join([f"{counted(new, 'new score')} taken in.", *problems])

        self._change(merge, "Merging")

    def _means(self) -> Array:
        return consensus(self._panel.scores_of(self.chosen))

    def _adopt(self) -> None:
        self._change(
            partial(analysis.adopt, self._library, self.study, self._means(), self.measure.currentData()), "Training"
        )

    def _next_round(self) -> None:
        library, study, means = self._library, self.study, self._means()

        def extend(_: Progress) -> Study:
            save_study(library, longer := analysis.next_round(library.snapshot(), study, means, _ROUND))
            return longer

        self._change(extend, "Choosing pairs")
