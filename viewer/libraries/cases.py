"""Adding the cluster on screen to a library, and editing a case that is in one."""

import uuid
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QComboBox, QLineEdit, QWidget

from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.patients import is_placeholder, patient_of
from calcmap.core.lexicon import TERMS, Acquisition, Axis, Pathology, spoken
from calcmap.core.library.case import UNNAMED, Case, prepare_case
from calcmap.core.library.imports import Entry, ImportReport, import_entries
from calcmap.core.library.labels import SUSPICION, Labels
from calcmap.core.library.library import Library
from calcmap.core.progress import Progress
from calcmap.core.report import counted
from calcmap.viewer.dialogs.base import Dialog
from calcmap.viewer.dialogs.names import when_checked
from calcmap.viewer.libraries.destination import Destination
from calcmap.viewer.state import AppState
from calcmap.viewer.state.document import Document
from calcmap.viewer.widgets.basics import column, form, label, tick_box

_SUGGESTIONS: dict[str, list[str]] = {
    "pathology": list(Pathology),
    "histology": [],
    "proof": ["core biopsy", "vacuum biopsy", "excision", "stable at follow-up"],
    **{
        axis.value: [spoken(t.name) for t in TERMS.values() if t.axis is axis and t.name != "pleomorphic"]
        for axis in Axis
    },
    "assessment": ["0", *SUSPICION, "6"],
    "density": list("abcd"),
    "age": [],
    "acquisition": list(Acquisition),
}


class LabelsForm(QWidget):
    def __init__(self, labels: Labels) -> None:
        super().__init__()
        self._labels, self.fields = labels, {name: QComboBox() for name in _SUGGESTIONS}
        for name, field in self.fields.items():
            field.setEditable(True)
            field.addItems(["", *_SUGGESTIONS[name]])
            field.setCurrentText(labels.cells()[name])
        self.independent = tick_box("These terms are a reader’s own, not taken from CalcMap’s suggestions")
        self.setLayout(
            column(form(*((name.capitalize(), field) for name, field in self.fields.items())), self.independent)
        )
        self.independent.setVisible(bool(labels.suggested))

    def labels(self) -> Labels:
        old = self._labels
        new = Labels.parse(old.cells() | {name: field.currentText() for name, field in self.fields.items()})
        suggested = () if self.independent.isChecked() else tuple(term for term in old.suggested if term in new.terms)
        return replace(
            new, notes=old.notes, suggested=suggested, wording=old.wording if new.terms == old.terms else new.wording
        )


def offer_to_add(parent: QWidget, state: AppState, document: Document) -> None:
    views = [(each, cluster.frame) for each, cluster in state.marking.linked(document)]
    when_checked(parent, state, views, partial(AddCaseDialog, parent, state, document))


class AddCaseDialog(Dialog):
    def __init__(self, parent: QWidget, state: AppState, document: Document) -> None:
        super().__init__(parent, "Add to a library", "Add")
        self._parent, self._views = parent, [(each.image, cluster) for each, cluster in state.marking.linked(document)]
        self.labels = LabelsForm(replace(state.accepted_labels(document), acquisition=document.image.acquisition))
        self.case_id = QLineEdit(placeholderText="your own label, with no patient details")
        patient_ids = state.marking.patient_id(document), document.image.visit.patient_id
        self.patient = QLineEdit(
            next((each for each in patient_ids if not is_placeholder(each)), ""),
            placeholderText="so that one patient’s cases never retrieve each other",
        )
        self.patient.setEchoMode(
            QLineEdit.EchoMode.Password if state.display.look.private else QLineEdit.EchoMode.Normal
        )
        self.destination = Destination(state, "My cases")
        self.replace_known = tick_box("If the library has this case, replace its marks and labels")
        note = (
            f"Keeps {counted(len(self._views), 'view')}, with 10 mm round the cluster."
            " The patient’s id is stored only as a keyed hash."
        )
        ids = form(("Case id", self.case_id), ("Patient id", self.patient))
        self.present(column(label(note, "dim", wrap=True), ids, self.labels, self.destination, self.replace_known), 560)

    def act(self) -> None:
        if any(image.simulated for image, _ in self._views):
            raise CalcMapError("This image is simulated, and a library of real cases cannot take it.")
        labels, name, entries = self.labels.labels(), self.case_id.text().strip(), []
        lesion = self._views[0][1].lesion or uuid.uuid4().hex
        patient_ids = self.patient.text().strip(), *(patient_of(image.visit) for image, _ in self._views)
        patient = next((each for each in patient_ids if not is_placeholder(each)), f"{UNNAMED}{lesion}")
        for number, (image, cluster) in enumerate(self._views, start=1):
            case_id = name and (name if len(self._views) == 1 else f"{name}-{number}")
            own = labels if number == 1 else replace(labels, acquisition=image.acquisition or labels.acquisition)
            entries.append(
                Entry(
                    image.label or f"View {number}",
                    partial(prepare_case, image, cluster, own, case_id, patient, lesion),
                )
            )
        update = self.replace_known.isChecked()

        def add(library: Library, progress: Progress) -> ImportReport:
            # The last models answer until a search has had new ones trained in the background.
            return import_entries(library, entries, len(entries), update, progress=progress, train=False)

        self.destination.fill(self._parent, "Adding", add)


class EditCaseDialog(Dialog):
    def __init__(self, parent: QWidget, state: AppState, case: Case) -> None:
        super().__init__(parent, "Edit a case", "Save")
        self._state, self._case = state, case
        self.labels, self.every_view = (
            LabelsForm(case.labels),
            tick_box("The lesion’s other views get the same outcome", True),
        )
        heading = "This case" if state.display.look.private else case.case_id
        self.present(column(label(heading, "strong"), self.labels, self.every_view), 520)

    def act(self) -> None:
        case, labels, every_view = self._case, self.labels.labels(), self.every_view.isChecked()
        self._state.libraries.change("Saving", lambda library, _: library.relabel(case.id, labels, every_view))
