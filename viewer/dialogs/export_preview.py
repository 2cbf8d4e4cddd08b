"""Before any file with cases in it is written, all that will leave is shown."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QListView, QWidget
from shiboken6 import isValid

from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.geometry import Box
from calcmap.core.imaging.pictures import picture
from calcmap.core.library.case_file import CaseFile
from calcmap.core.progress import Progress
from calcmap.viewer.dialogs.base import Dialog
from calcmap.viewer.dialogs.names import NamesDialog, Proof
from calcmap.viewer.faults import message_for
from calcmap.viewer.qt import grey_image
from calcmap.viewer.state import AppState
from calcmap.viewer.state.worker import Worker
from calcmap.viewer.widgets.basics import button, column, label, row, set_text
from calcmap.viewer.widgets.painting import painting

_SIDE, _LOCATOR_ROOM, _KEPT = 240, 100, 100


@dataclass(frozen=True, eq=False)
class Leaving:
    """One picture, and the words that go with it. It is made off the UI thread."""

    text: str
    picture: QImage
    proof: Callable[[], Proof] | None = None
    erase: Callable[[tuple[Box, ...]], object] | None = None  # from the stored picture, for good

    @classmethod
    def of_case(cls, text: str, store: CaseFile, case: int) -> "Leaving":
        """The whole of its crop, with the margin."""
        crop = store.crop(case)
        return cls(
            text,
            small_picture(picture(crop.patch, crop.cluster.box), crop.locator),
            lambda: Proof.of_stored(store.crop(case).as_image("")[0].frame()),
            lambda boxes: store.replace_crop(case, store.crop(case).without(boxes)),
        )


def small_picture(greys: Array, locator: Array | None = None) -> QImage:
    made = QImage(_SIDE + _LOCATOR_ROOM, _SIDE, QImage.Format.Format_RGB32)
    made.fill(Qt.GlobalColor.black)
    fitted = grey_image(greys).scaled(
        _SIDE, _SIDE, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
    )
    with painting(made) as painter:
        painter.drawImage((_SIDE - fitted.width()) // 2, (_SIDE - fitted.height()) // 2, fitted)
        if locator is not None:
            painter.drawImage(_SIDE + 2, (_SIDE - len(locator)) // 2, grey_image(locator))
    return made


class _Rows(QAbstractListModel):
    """Each is read by the worker as it scrolls into view."""

    def __init__(self, parent: QWidget, worker: Worker, count: int, read: Callable[[int], Leaving]) -> None:
        super().__init__(parent)
        self._worker, self._count, self._read = worker, count, read
        self._known: dict[int, Leaving] = {}
        self._channel = object()
        self.left_out: set[int] = set()

    def rowCount(self, parent: QModelIndex | QPersistentModelIndex = QModelIndex()) -> int:  # noqa: B008
        return self._count

    def data(self, index: QModelIndex | QPersistentModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role == Qt.ItemDataRole.SizeHintRole:
            return QSize(400, _SIDE + 6)
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.DecorationRole):
            return None
        if leaving := self._known.get(row := index.row()):
            if role == Qt.ItemDataRole.DisplayRole:
                return f"Left out\n{leaving.text}" if row in self.left_out else leaving.text
            return small_picture(np.zeros((1, 1), np.uint8)) if row in self.left_out else leaving.picture
        if not self._worker.is_working_on(self._channel):
            self._worker.submit(
                self._channel,
                lambda _: self._read(row),
                lambda found: self._arrive(row, found),
                on_failure=lambda error: self._arrive(row, Leaving(message_for(error), QImage())),
            )
        return None

    def toggle(self, row: int) -> None:
        self.left_out ^= {row}
        self.dataChanged.emit(self.index(row), self.index(row))

    def read_again(self) -> None:
        self._worker.drop(self._channel)
        self._known.clear()
        self.dataChanged.emit(self.index(0), self.index(self._count - 1))

    def _arrive(self, row: int, leaving: Leaving) -> None:
        if isValid(self):
            self._known = dict([*self._known.items(), (row, leaving)][-_KEPT:])
            self.dataChanged.emit(self.index(0), self.index(self._count - 1))


class LeavingDialog(Dialog):
    def __init__(
        self,
        parent: QWidget,
        state: AppState,
        what: str,
        count: int,
        read: Callable[[int], Leaving],
        export: Callable[[set[int]], object],
        *below: QWidget,
        all_or_none: bool = False,
    ) -> None:
        """`export` is given the rows that the user has left out."""
        super().__init__(parent, "What will leave", "Export…")
        self._state, self._read, self._export, self._erasing = state, read, export, 0
        self.model, self.rows = _Rows(self, state.worker, count, read), QListView()
        self.rows.setUniformItemSizes(True)
        self.rows.setWordWrap(True)
        self.rows.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.rows.setModel(self.model)
        self._leave = button("Leave out", self._toggle)
        tools = row(button("Enlarge, and erase a name…", self._enlarge), self._leave, None)
        self.rows.selectionModel().currentChanged.connect(self._name_button)
        self.rows.setCurrentIndex(self.model.index(0))
        self.rows.doubleClicked.connect(self._enlarge)
        self.present(column(label(what, wrap=True), self.rows, tools, *below, grow=self.rows), 860, 680)
        self._leave.setVisible(not all_or_none)

    def _toggle(self) -> None:
        self.model.toggle(self.rows.currentIndex().row())
        self._name_button()

    def _name_button(self) -> None:
        self._leave.setText("Put back" if self.rows.currentIndex().row() in self.model.left_out else "Leave out")

    def _enlarge(self) -> None:
        chosen = self.rows.currentIndex().row()

        def read(_: Progress) -> tuple[Leaving, Proof | None]:
            leaving = self._read(chosen)
            return leaving, leaving.proof() if leaving.proof else None

        def show(found: tuple[Leaving, Proof | None]) -> None:
            leaving, proof = found
            if proof and (erase := leaving.erase) and isValid(self):
                note = "What is boxed is erased from the stored picture as well. That cannot be undone."
                NamesDialog(self, proof, note, lambda review: self._erase(erase, proof.boxes(review)))

        self._state.worker.submit("names", read, show, on_failure=self._fail)

    def _erase(self, erase: Callable[[tuple[Box, ...]], object], boxes: tuple[Box, ...]) -> None:
        def done(error: BaseException | None) -> None:
            self._erasing -= 1
            self._state.libraries.refresh()
            if error:
                self._fail(error)
            if isValid(self):
                self.model.read_again()

        if boxes:
            self._erasing += 1
            self._state.worker.submit(object(), lambda _: erase(boxes), lambda _: done(None), "Erasing", done)

    def _fail(self, error: BaseException) -> None:
        set_text(self.problem, message_for(error)) if isValid(self) else self._state.notices.failure(error)

    def act(self) -> None:
        if self._erasing:
            raise CalcMapError("A name is still being erased. Try again in a moment.")
        if len(self.model.left_out) == self.model.rowCount():
            raise CalcMapError("Everything is left out.")
        self._export(self.model.left_out)
