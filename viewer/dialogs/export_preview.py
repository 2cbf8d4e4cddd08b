"""Before any file with cases in it is written, all that will leave is shown."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, QSize, Qt
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QListView, QWidget
from shiboken6 import isValid

from calcmap.core.arrays import Array
from calcmap.core.imaging.pictures import picture
from calcmap.core.library.crop import Crop
from calcmap.viewer.dialogs.base import Dialog
from calcmap.viewer.faults import message_for
from calcmap.viewer.qt import grey_image
from calcmap.viewer.state.worker import Worker
from calcmap.viewer.widgets.basics import column, label
from calcmap.viewer.widgets.painting import painting

_SIDE, _LOCATOR_ROOM, _KEPT = 240, 100, 100


@dataclass(frozen=True, eq=False)
class Leaving:
    text: str
    picture: QImage

    @classmethod
    def of(cls, text: str, greys: Array, locator: Array | None = None) -> "Leaving":
        made = QImage(_SIDE + _LOCATOR_ROOM, _SIDE, QImage.Format.Format_RGB32)
        made.fill(Qt.GlobalColor.black)
        fitted = grey_image(greys).scaled(
            _SIDE, _SIDE, Qt.AspectRatioMode.KeepAspectRatio, Qt.TransformationMode.SmoothTransformation
        )
        with painting(made) as painter:
            painter.drawImage((_SIDE - fitted.width()) // 2, (_SIDE - fitted.height()) // 2, fitted)
            if locator is not None:
                painter.drawImage(_SIDE + 2, (_SIDE - len(locator)) // 2, grey_image(locator))
        return cls(text, made)

    @classmethod
    def of_crop(cls, text: str, crop: Crop) -> "Leaving":
        """The whole of it, with its margin."""
        return cls.of(text, picture(crop.patch, crop.cluster.box), crop.locator)


class _Rows(QAbstractListModel):
    """Each is read by the worker as it scrolls into view."""

    def __init__(self, parent: QWidget, worker: Worker, count: int, read: Callable[[int], Leaving]) -> None:
        super().__init__(parent)
        self._worker, self._count, self._read = worker, count, read
        self._known: dict[int, Leaving] = {}
        self._channel = object()

    def rowCount(self, parent: QModelIndex | QPersistentModelIndex = QModelIndex()) -> int:  # noqa: B008
        return self._count

    def data(self, index: QModelIndex | QPersistentModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> object:
        if role == Qt.ItemDataRole.SizeHintRole:
            return QSize(400, _SIDE + 6)
        if role not in (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.DecorationRole):
            return None
        if leaving := self._known.get(row := index.row()):
            return leaving.text if role == Qt.ItemDataRole.DisplayRole else leaving.picture
        if not self._worker.is_working_on(self._channel):
            self._worker.submit(
                self._channel,
                lambda _: self._read(row),
                lambda found: self._arrive(row, found),
                on_failure=lambda error: self._arrive(row, Leaving(message_for(error), QImage())),
            )
        return None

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
        worker: Worker,
        what: str,
        count: int,
        read: Callable[[int], Leaving],
        export: Callable[[], object],
        *below: QWidget,
    ) -> None:
        super().__init__(parent, "What will leave", "Export…")
        self._export, self.model, rows = export, _Rows(self, worker, count, read), QListView()
        rows.setUniformItemSizes(True)
        rows.setWordWrap(True)
        rows.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        rows.setModel(self.model)
        self.present(column(label(what, wrap=True), rows, *below, grow=rows), 860, 680)

    def act(self) -> None:
        self._export()
