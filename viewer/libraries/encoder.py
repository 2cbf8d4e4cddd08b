"""Getting the image encoder."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QDialogButtonBox, QWidget

from calcmap.core.sources.encoder import TERMS_OF_USE, WEIGHTS, get_encoder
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
        _get(self._state, None)

    def _choose(self) -> None:
        self.close()
        choose_folder(self._parent, "The folder of the image encoder", partial(_get, self._state))


def _get(state: AppState, folder: Path | None) -> None:
    def arrive(_: Path) -> None:
        state.notices.tell("The image encoder is ready. Each library takes it up as it is opened.")
        state.libraries.encode()
        state.changed.emit()

    state.worker.submit("encoder", partial(get_encoder, folder), arrive, "Getting the image encoder")
