"""Which library new cases go into."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QLineEdit, QWidget

from calcmap.core.errors import CalcMapError
from calcmap.core.files.folders import new_folder
from calcmap.core.library.imports import ImportReport
from calcmap.core.library.library import Library
from calcmap.core.progress import Progress
from calcmap.viewer.dialogs.base import Dialog
from calcmap.viewer.state import AppState
from calcmap.viewer.state.libraries import NamedLibrary
from calcmap.viewer.widgets.basics import choice, column, label, row, text_list


class Destination(QWidget):
    """The library that last took cases, the open one where it can take real cases, or a new one."""

    def __init__(self, state: AppState, new_name: str, prefer_new: bool = False) -> None:
        super().__init__()
        self._state, libraries = state, state.libraries
        known = [libraries.other_destination] if libraries.other_destination else []
        if libraries.library and libraries.snapshot and libraries.can_change:
            known.append(NamedLibrary(libraries.library, libraries.snapshot.name))
        self._options: list[NamedLibrary | None] = [*known, None]
        if prefer_new:  # but a library of that name comes first, so that a download can go on
            self._options.sort(key=lambda option: 1 if option is None else 0 if option.name == new_name else 2)
        self.name = QLineEdit(new_name)
        self.which = choice(
            ((option.name if option else "A new library, named", None) for option in self._options), self._refresh
        )
        self.which.setMinimumContentsLength(18)
        self._refresh()
        self.setLayout(row(label("Add to"), self.which, self.name, grow=self.name))

    def _refresh(self) -> None:
        self.name.setEnabled(self._options[self.which.currentIndex()] is None)

    def fill(self, parent: QWidget, activity: str, work: Callable[[Library, Progress], ImportReport]) -> None:
        state, libraries = self._state, self._state.libraries

        def start(target: NamedLibrary) -> None:
            libraries.set_destination(None if target.library is libraries.library else target)
            libraries.change(activity, work, partial(show_import_report, parent, state, target.name), target.library)

        if chosen := self._options[self.which.currentIndex()]:
            start(chosen)
        else:
            name = _checked(self.name.text())
            libraries.start_library(lambda _: NamedLibrary(_create(name), name), start)


def create_library(state: AppState, name: str) -> None:
    name = _checked(name)
    state.libraries.use(lambda _: _create(name))


def _checked(name: str) -> str:
    if not name.strip():
        raise CalcMapError("Give the library a name.")
    return name.strip()


def _create(name: str) -> Library:
    return Library.create(new_folder("libraries", name), name)


def show_import_report(parent: QWidget, state: AppState, library_name: str, report: ImportReport) -> None:
    if not report.problems:
        state.notices.tell(" ".join([f"Cases in “{library_name}”: {report}.", *report.notices]))
        return
    problems = text_list(report.problems)
    summary = label(f"Cases in “{library_name}”: {report}, for these reasons:", wrap=True)
    notices = (label(notice, "dim", wrap=True) for notice in report.notices)
    Dialog(parent, "Some cases were not added").present(column(summary, problems, *notices, grow=problems), 820, 420)
