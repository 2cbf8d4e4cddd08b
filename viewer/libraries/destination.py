"""Which library new cases go into."""

from collections.abc import Callable

from PySide6.QtWidgets import QLineEdit, QWidget

from calcmap.core.encoder.running import encoder_file
from calcmap.core.errors import CalcMapError
from calcmap.core.files.folders import new_folder
from calcmap.core.library.imports import ImportReport
from calcmap.core.library.library import Library
from calcmap.core.progress import Progress
from calcmap.viewer.dialogs.base import Dialog
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.basics import choice, column, label, row, text_list


class Destination(QWidget):
    """The open library, where it can take real cases, or a new one."""

    def __init__(self, state: AppState, new_name: str, prefer_new: bool = False) -> None:
        super().__init__()
        self._state, snapshot = state, state.libraries.snapshot
        options = [("A new library, named", False)]
        if snapshot and state.libraries.can_change:
            options.insert(prefer_new and snapshot.name != new_name, (snapshot.name, True))
        self.name = QLineEdit(new_name)
        self.which = choice(options, lambda: self.name.setEnabled(not self.which.currentData()))
        self.which.setMinimumContentsLength(18)
        self.name.setEnabled(not self.which.currentData())
        self.setLayout(row(label("Add to"), self.which, self.name, grow=self.name))

    def fill(self, parent: QWidget, activity: str, work: Callable[[Library, Progress], ImportReport]) -> None:
        state = self._state

        def start() -> None:
            state.libraries.change(activity, work, lambda report: show_import_report(parent, state, report))

        start() if self.which.currentData() else create_library(state, self.name.text(), start)


def create_library(state: AppState, name: str, then: Callable[[], object] | None = None) -> None:
    if not (name := name.strip()):
        raise CalcMapError("Give the library a name.")
    state.libraries.use(lambda _: Library.create(new_folder("libraries", name), name), then)


def show_import_report(parent: QWidget, state: AppState, report: ImportReport) -> None:
    advice = [] if encoder_file() else ["Searches are more accurate after Library ▸ Get the image encoder."]
    if not report.problems:
        state.notices.tell(" ".join([f"Cases: {report}.", *report.notices, *advice]))
        return
    problems = text_list(report.problems)
    summary = label(f"Cases: {report}, for these reasons:", wrap=True)
    notices = (label(notice, "dim", wrap=True) for notice in report.notices + advice)
    Dialog(parent, "Some cases were not added").present(column(summary, problems, *notices, grow=problems), 820, 420)
