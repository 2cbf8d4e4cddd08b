"""Getting the image encoder."""

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from calcmap.core.sources.encoder import TERMS_OF_USE, WEIGHTS
from calcmap.viewer.dialogs.base import Dialog, choose_folder
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.basics import button, column, label


class EncoderDialog(Dialog):
    def __init__(self, parent: QWidget, state: AppState) -> None:
        super().__init__(parent, "Get the image encoder", "Agree and download")
        self._parent, self._state = parent, state
        self.buttons.addButton(button("From a folder…", self._choose), QDialogButtonBox.ButtonRole.ActionRole)
        offline = label(f"With no network, choose a folder that holds the model’s {WEIGHTS}.", "dim", wrap=True)
        self.present(column(*(label(text, wrap=True) for text in TERMS_OF_USE), offline, gap=12), 560)

    def act(self) -> None:
        self._state.get_encoder(None)

    def _choose(self) -> None:
        self.close()
        choose_folder(self._parent, "The folder of the image encoder", self._state.get_encoder)
