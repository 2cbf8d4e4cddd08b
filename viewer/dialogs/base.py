"""What all dialogs share."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QLayout, QLineEdit, QWidget

from calcmap.core.errors import CalcMapError
from calcmap.viewer.widgets.basics import column, label, set_text

Button = QDialogButtonBox.StandardButton


class Dialog(QDialog):
    """With a `verb` it asks for a decision, and `act` may refuse by raising. Without one it only shows."""

    def __init__(self, parent: QWidget, title: str, verb: str = "") -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.problem = label(role="caution", wrap=True)
        self.buttons = QDialogButtonBox(Button.Ok | Button.Cancel if verb else Button.Close)
        if verb:
            self.buttons.button(Button.Ok).setText(verb)
            self.buttons.button(Button.Ok).setProperty("role", "primary")
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self._asks = bool(verb)

    def present(self, content: QLayout, width: int = 440, height: int = 0) -> None:
        self.setLayout(column(content, self.problem, self.buttons, margin=12, gap=10, grow=content))
        self.problem.setVisible(bool(self.problem.text()))
        room = self.screen().availableSize()
        self.resize(min(width, room.width()), min(height or self.heightForWidth(width), room.height() - 40))
        self.open() if self._asks else self.show()

    def act(self) -> None:
        """What the verb does."""

    def accept(self) -> None:
        try:
            self.act()
        except CalcMapError as error:
            set_text(self.problem, str(error)[:1].upper() + str(error)[1:])
        else:
            super().accept()


class Confirm(Dialog):
    def __init__(self, parent: QWidget, title: str, question: str, verb: str, then: Callable[[], object]) -> None:
        super().__init__(parent, title, verb)
        self._then = then
        self.present(column(label(question, wrap=True)))

    def act(self) -> None:
        self._then()


def choose_files(
    parent: QWidget, title: str, filters: str, then: Callable[[list[Path]], object], many: bool = False
) -> None:
    dialog = _file_dialog(parent, title, filters, then)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFiles if many else QFileDialog.FileMode.ExistingFile)
    dialog.open()


def choose_folder(parent: QWidget, title: str, then: Callable[[Path], object]) -> None:
    dialog = _file_dialog(parent, title, "", lambda paths: then(paths[0]))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.open()


def choose_destination(parent: QWidget, title: str, name: str, filters: str, then: Callable[[Path], object]) -> None:
    """A name typed without an ending gets that of `name`."""
    dialog = _file_dialog(parent, title, filters, lambda paths: then(paths[0]))
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix)
    dialog.selectFile(name)
    dialog.open()


def _file_dialog(parent: QWidget, title: str, filters: str, then: Callable[[list[Path]], object]) -> QFileDialog:
    dialog = QFileDialog(parent, title, filter=filters)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    # The dialog goes first, and then the work begins.
    dialog.filesSelected.connect(lambda names: QTimer.singleShot(0, parent, partial(then, list(map(Path, names)))))
    return dialog


class Ask(Dialog):
    """For one line of text. `then` may refuse it by raising."""

    def __init__(self, parent: QWidget, title: str, question: str, text: str, then: Callable[[str], object]) -> None:
        super().__init__(parent, title, "OK")
        self.entry, self._then = QLineEdit(text, maxLength=200), then
        self.entry.selectAll()
        self.present(column(label(question, wrap=True), self.entry))

    def act(self) -> None:
        if not self.entry.text().strip():
            raise CalcMapError("It cannot be empty.")
        self._then(self.entry.text().strip())
