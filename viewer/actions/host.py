"""What actions need of the window."""

from dataclasses import dataclass

from PySide6.QtWidgets import QDockWidget, QMainWindow

from calcmap.viewer.settings import Settings
from calcmap.viewer.state import AppState
from calcmap.viewer.state.lesson_draft import Authoring
from calcmap.viewer.workspace import Workspace


@dataclass(frozen=True)
class Host:
    window: QMainWindow
    state: AppState
    settings: Settings
    workspace: Workspace
    tags: QDockWidget
    authoring: Authoring

    def has_image(self) -> bool:
        return self.state.images.active is not None

    def has_cluster(self) -> bool:
        document = self.state.images.active
        return bool(document and document.cluster and document.image.spacing)

    def has_findings(self) -> bool:
        return self.state.searching.findings is not None

    def has_library(self) -> bool:
        return self.state.libraries.library is not None
