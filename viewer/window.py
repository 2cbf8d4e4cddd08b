"""The main window. It only puts the parts together, and remembers how they lay."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QEvent, QObject, QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QFileOpenEvent
from PySide6.QtWidgets import QDialog, QMainWindow, QStackedWidget

from calcmap.core.errors import CalcMapError
from calcmap.core.files.folders import sweep_scratch
from calcmap.core.imaging.geometry import Spacing
from calcmap.core.library.builtin import builtin_library, is_builtin
from calcmap.core.library.library import Library
from calcmap.core.progress import Progress
from calcmap.core.report import counted
from calcmap.core.teaching.shipped import shipped_titles
from calcmap.viewer.actions import teach_menu
from calcmap.viewer.actions.file_menu import choose_image_folder, choose_images
from calcmap.viewer.actions.host import Host
from calcmap.viewer.actions.menus import Menus
from calcmap.viewer.actions.paths import open_paths
from calcmap.viewer.actions.table import TOOLBAR, action_table
from calcmap.viewer.bundled import seed_data_folder
from calcmap.viewer.dialogs.base import Confirm
from calcmap.viewer.dialogs.spacing import SpacingAsker
from calcmap.viewer.dialogs.tags import TagPanel
from calcmap.viewer.image.gestures import how_to_mark
from calcmap.viewer.qt import menu_text
from calcmap.viewer.settings import Settings
from calcmap.viewer.start import StartScreen
from calcmap.viewer.state import AppState
from calcmap.viewer.state.lesson_draft import Authoring
from calcmap.viewer.teaching.editor import LessonPanel
from calcmap.viewer.teaching.handout import Handout
from calcmap.viewer.widgets.bars import NoticeBar, ProgressLine
from calcmap.viewer.widgets.basics import boxed, button, column, label, narrowable
from calcmap.viewer.widgets.fields import FieldKeys
from calcmap.viewer.widgets.satellite import Satellite
from calcmap.viewer.workspace import Workspace

_FIRST_SIZE = QSize(1600, 950)


class MainWindow(QMainWindow):
    def __init__(self, remembers: bool = True) -> None:
        """Without `remembers`, it neither reads nor writes the user's settings and saved marks."""
        super().__init__()
        self.setWindowTitle("CalcMap")
        self.setAcceptDrops(True)
        state = self.state = AppState(self, remembers)
        self._remembers, self._settings, self._may_lose_work = remembers, Settings(), False
        self.workspace = Workspace(state, lambda: self.menus["Get real cases…"].trigger())
        self.tags = TagPanel(self, state)
        self.host = Host(self, state, self._settings, self.workspace, self.tags, Authoring(state.worker))
        self.lesson = self._lesson_panel()
        self.menus: Menus = Menus(self, state, action_table(self.host, lambda: self.menus.keys()), TOOLBAR)
        self.start = self._start_screen()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start)
        self._pages.addWidget(self.workspace)
        self.notice = NoticeBar(state.notices)
        self.setCentralWidget(boxed(column(self._pages, self.notice, gap=0, grow=self._pages)))
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)  # a click beside a field gives the keys back
        FieldKeys(self)
        self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, self.tags)
        self.addDockWidget(Qt.DockWidgetArea.RightDockWidgetArea, self.lesson)
        self.tags.hide()
        self.lesson.hide()
        self.library_name, self.progress = narrowable(label(role="dim")), ProgressLine(state.worker)
        self.statusBar().addWidget(self.library_name, 1)
        self.switch = button("", self._search_destination, tip="New cases go into this library")
        self.switch.setStyleSheet("padding: 0 10px")
        self.statusBar().addPermanentWidget(self.switch)
        self.statusBar().addPermanentWidget(self.progress)
        self.switch.hide()

        self.workspace.changed.connect(self._show_workspace)
        SpacingAsker(self, state)
        state.libraries.changed.connect(self._show_library)
        state.libraries.destination_changed.connect(self._remember_destination)
        self.resize(self.screen().availableSize().boundedTo(_FIRST_SIZE))
        if remembers:
            self._recall_layout()

    def _start_screen(self) -> StartScreen:
        first = (
            ("Open a mammogram…", partial(choose_images, self.host)),
            ("Open a folder…", partial(choose_image_folder, self.host)),
            ("Try the sample case", self.state.open_sample),
        )
        lessons = [(title, partial(teach_menu.open_shipped, self.host, title)) for title in shipped_titles()]
        library = [
            (text, self.menus[action].trigger)
            for text, action in (
                ("Get real cases…", "Get real cases…"),
                ("Browse the atlas", "Atlas of the whole library"),
            )
        ]
        return StartScreen(first, {"Lessons": lessons, "Library": library})

    def _lesson_panel(self) -> LessonPanel:
        uses = {
            "Present": teach_menu.present,
            "Quiz": teach_menu.begin_quiz,
            "Export…": teach_menu.export,
            "PDF…": teach_menu.print_out,
        }
        offers = [(text, partial(teach_menu.use_lesson, self.host, use)) for text, use in uses.items()]
        panel = LessonPanel(self, self.host.authoring, partial(teach_menu.add_view, self.host), offers)
        panel.steps.doubleClicked.connect(
            lambda step: teach_menu.use_lesson(self.host, partial(teach_menu.present, start=step.row()))
        )
        self.host.authoring.changed.connect(panel.show)
        self.host.authoring.changed.connect(self.state.changed)
        return panel

    def begin(self, paths: Sequence[Path] = (), library: Path | None = None, spacing: Spacing | None = None) -> None:
        """Open what the command line named. The very first start shows the sample case."""
        last = Path(self._settings.text("library")) if self._settings.text("library") else None

        def first_library(progress: Progress) -> Library:
            sweep_scratch()
            bundled = seed_data_folder(progress)
            folder = library or (last if last and last.is_dir() else bundled)
            return Library(folder) if folder else builtin_library(progress)

        self.state.libraries.use(first_library)
        if self._remembers and (destination := self._settings.text("destination")):
            self.state.libraries.recall_destination(Path(destination))
        if paths:
            open_paths(self.host, paths, spacing)
        elif not self._settings.text("started"):
            self.state.open_sample()
            self.state.notices.tell(f"This is a simulated sample. {how_to_mark(self.state.display.look.tool)}")

    def report(self, error: BaseException) -> None:
        """An error that nothing caught, in whichever window the user is looking at."""
        front = [each for each in self.findChildren(Satellite) if each.isVisible()]
        (front[-1].state if front else self.state).notices.failure(error)

    def _show_workspace(self) -> None:
        self._pages.setCurrentWidget(self.workspace if self.workspace.docked else self.start)

    def _show_library(self) -> None:
        library, snapshot = self.state.libraries.library, self.state.libraries.snapshot
        if not (library and snapshot):
            return
        size = f"{counted(len(snapshot.index), 'view')} of {counted(len(snapshot.index.patient_numbers), 'patient')}"
        access = "" if self.state.libraries.writable else " (read-only)"
        self.library_name.setText(f" Library: {snapshot.name}, {size}{access}")
        self._show_destination()
        if self._remembers:
            self._settings.set("started", "yes")
            self._settings.set("library", "" if is_builtin(library) else str(library.folder.absolute()))
            if not is_builtin(library):
                self._settings.add_recent("libraries", library.folder)

    def _show_destination(self) -> None:
        other = self.state.libraries.other_destination
        self.switch.setText(menu_text(f"Search “{other.name[:40]}” instead") if other else "")
        self.switch.setVisible(bool(other))

    def _remember_destination(self) -> None:
        self._show_destination()
        if self._remembers:
            destination = self.state.libraries.destination
            self._settings.set("destination", str(destination.library.folder.absolute()) if destination else "")

    def _search_destination(self) -> None:
        if destination := self.state.libraries.destination:
            self.state.libraries.open(destination.library.folder)

    def _recall_layout(self) -> None:
        settings, images = self._settings, self.state.images
        self.restoreGeometry(settings.layout("window"))
        self.restoreState(settings.layout("docks"))
        self.lesson.hide()
        self.workspace.recall(settings)
        images.panes = {"1": 1, "2": 2}.get(settings.text("panes"), 4)
        self.state.display.set(private=settings.text("private") == "yes")
        images.opened.connect(self._remember_opened)

    def _remember_opened(self, paths: list[Path]) -> None:
        """Off the UI thread, as the first picture should not wait for the disk."""
        self.state.worker.submit(
            object(), lambda _: Settings().add_recent("images", *paths), lambda _: None, after_painting=True
        )

    def _remember_layout(self) -> None:
        self._settings.set("window", self.saveGeometry())
        self._settings.set("docks", self.saveState())
        self.workspace.remember(self._settings)
        self._settings.set("panes", str(self.state.images.panes))
        self._settings.set("private", "yes" if self.state.display.look.private else "no")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        open_paths(self.host, [Path(url.toLocalFile()) for url in event.mimeData().urls() if url.isLocalFile()])

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """macOS hands a double-clicked file to the application as an event, and not as an argument."""
        if isinstance(event, QFileOpenEvent):
            open_paths(self.host, [Path(event.file())])
        return False

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ActivationChange and self.isActiveWindow():
            # Another window may have changed either.
            self.state.libraries.refresh()
            self.state.marking.take_up_changes()

    def _save_work(self) -> str:
        """Gives what quitting now would still lose."""
        try:
            self.state.marking.save_now()
            self.host.authoring.save_now()
        except CalcMapError as error:
            return f"{error}. Save it elsewhere, or quit without it."
        printing = any(handout.isVisible() for handout in self.findChildren(Handout))
        busy = printing or self.state.saving or self.host.authoring.adding
        return "A file is still being written. Wait for it, or quit without it." if busy else ""

    def closeEvent(self, event: QCloseEvent) -> None:
        if (loss := self._save_work()) and not self._may_lose_work:
            event.ignore()
            Confirm(self, "Work is not saved", loss, "Quit anyway", self._quit_anyway)
            return
        for child in (*self.findChildren(Satellite), *self.findChildren(QDialog)):
            child.close()
        if self._remembers:
            self._remember_layout()
        for window in (*self.workspace.floating.values(), self):
            window.hide()
        self.state.worker.close()

    def _quit_anyway(self) -> None:
        self._may_lose_work = True
        self.close()
