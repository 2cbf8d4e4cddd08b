"""Asking for the size of a pixel, the kind of image and its polarity."""

from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QFormLayout, QLineEdit, QWidget

from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.geometry import Spacing
from calcmap.core.imaging.patch import check_size
from calcmap.core.lexicon import Acquisition, parse_acquisition
from calcmap.core.report import counted
from calcmap.viewer.dialogs.base import Dialog
from calcmap.viewer.state import AppState
from calcmap.viewer.state.document import Document
from calcmap.viewer.widgets.basics import choice, column, label, set_choices, tick_box

_USUAL = "Digital mammograms usually have 0.05 to 0.1 mm, and scanned film 0.042 to 0.05 mm. A resized copy has more."


class SpacingDialog(Dialog):
    def __init__(self, parent: QWidget, state: AppState, document: Document) -> None:
        super().__init__(parent, "Pixel spacing", "Use this")
        self._state, self._document, image = state, document, document.image
        self.entry = QLineEdit(placeholderText="such as 0.07, or 0.07,0.08 for x and y")
        if image.spacing:
            self.entry.setText(",".join(dict.fromkeys(f"{side:.6g}" for side in (image.spacing.x, image.spacing.y))))
        self._first_text = self.entry.text()
        self.acquisition = choice()
        set_choices(
            self.acquisition,
            [("Not known", ""), *((kind.capitalize(), kind.value) for kind in Acquisition)],
            image.acquisition,
        )
        self._others = _others_like(state, document)
        where = "of this patient" if any(image.visit.patient) else "in this folder"
        self.others = tick_box(f"Also for {counted(len(self._others), 'other image')} {where}", True)
        self._was_negative = document.shown.frame.negative if document.shown else bool(image.negative)
        self.negative = tick_box("The file is a negative, with white air and dark calcifications", self._was_negative)
        self.size_text = label(role="dim")
        self.entry.textChanged.connect(self._show_size)
        form = QFormLayout()
        form.addRow("Pixel size in mm", self.entry)
        form.addRow("", self.size_text)
        form.addRow("Kind of image", self.acquisition)
        why = (
            f"Now {image.spacing}: {image.spacing.source}."
            if image.spacing
            else "This file does not say how large its pixels are. CalcMap measures in millimetres, and never guesses."
        )
        self.present(
            column(label(why, wrap=True), form, self.negative, self.others, label(_USUAL, "dim", wrap=True), gap=10)
        )
        self.others.setVisible(bool(self._others))
        self.rejected.connect(state.marking.abandon)
        self._show_size()

    def _show_size(self) -> None:
        try:
            spacing, image = Spacing.parse(self.entry.text()), self._document.image
            self.size_text.setText(
                f"The image is then {image.columns * spacing.x / 10:.1f} × {image.rows * spacing.y / 10:.1f} cm."
            )
        except CalcMapError:
            self.size_text.setText("")

    def act(self) -> None:
        image = self._document.image
        unchanged = image.spacing if self.entry.text() == self._first_text else None
        spacing = unchanged or Spacing.parse(self.entry.text().removesuffix("mm"))
        check_size(image.with_spacing(spacing))
        if self.negative.isChecked() != self._was_negative:
            self._state.images.correct([self._document], negative=self.negative.isChecked())
            self._state.notices.tell("The polarity is changed. Draw any box again, so that it is searched afresh.")
        acquisition = parse_acquisition(self.acquisition.currentData())
        if self.others.isChecked():
            self._state.images.share_spacing(self._others, spacing, acquisition)
        self._state.images.correct([self._document], spacing=spacing, acquisition=acquisition)


def _others_like(state: AppState, document: Document) -> list[Document]:
    """Those that lack a spacing, or took it from an earlier answer. Files that name no patient go by their folder."""
    folder = None if any(document.image.visit.patient) else Path(document.image.name).parent
    return [
        other
        for other in state.images.same_patient(document)
        if other is not document
        and (other.image.spacing is None or (other.spacing_is_shared and other.image.spacing == document.image.spacing))
        and folder in (None, Path(other.image.name).parent)
    ]


class SpacingAsker(QObject):
    """Asks once as an image without a spacing is first shown, and again whenever something is to be measured on it."""

    def __init__(self, window: QWidget, state: AppState) -> None:
        super().__init__(window)
        self._window, self._state = window, state
        state.images.hung_changed.connect(self._ask_once)
        state.images.changed.connect(self._ask_once)
        state.marking.spacing_needed.connect(self._ask)

    def _ask_once(self) -> None:
        document = self._state.images.active
        if document and document.recalled and not (document.image.spacing or document.asked_for_spacing):
            self._ask(document)

    def _ask(self, document: Document) -> None:
        if not any(dialog.isVisible() for dialog in self._window.findChildren(SpacingDialog)):
            for each in (document, *_others_like(self._state, document)):
                each.asked_for_spacing = True
            SpacingDialog(self._window, self._state, document)
