"""The ways to real cases: a download, a folder that is already here, or the site's own table."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from calcmap.core.sources.collection import Download
from calcmap.core.sources.registry import collection_names, import_folder
from calcmap.viewer.dialogs.base import Dialog
from calcmap.viewer.libraries.destination import Destination
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.basics import button, column, label


class RealCasesDialog(Dialog):
    def __init__(self, parent: QWidget, ways: Sequence[tuple[str, str, Callable[[], object]]]) -> None:
        """Each way has a button's text, an explanation, and what the button does."""
        super().__init__(parent, "Get real cases")
        content = column(
            label("The built-in library is simulated, so it says nothing of real outcomes.", wrap=True), gap=14
        )
        for number, (text, explanation, run) in enumerate(ways):
            go = button(text, lambda run=run: self.close() and run(), "" if number else "primary")  # type: ignore[misc]
            content.addLayout(column(go, label(explanation, "dim", wrap=True), gap=3))
        self.present(content, 480)


class DownloadDialog(Dialog):
    def __init__(self, parent: QWidget, state: AppState, name: str, download: Download) -> None:
        super().__init__(parent, f"Get {name}", "Agree and download")
        self._parent, self._download, self.destination = parent, download, Destination(state, name, prefer_new=True)
        terms = (label(text, wrap=True) for text in download.terms_of_use)
        self.present(column(*terms, self.destination, gap=12), 560)

    def act(self) -> None:
        self.destination.fill(self._parent, "Downloading", self._download.fill)


class FolderDialog(Dialog):
    def __init__(self, parent: QWidget, state: AppState, folder: Path) -> None:
        super().__init__(parent, "Import a downloaded collection", "Import")
        self._parent, self._folder, self.destination = parent, folder, Destination(state, folder.name)
        self.present(
            column(label(f"CalcMap will look for {collection_names()} in {folder}.", wrap=True), self.destination), 560
        )

    def act(self) -> None:
        folder = self._folder
        self.destination.fill(
            self._parent, "Importing", lambda library, progress: import_folder(folder, library.folder, progress)
        )
