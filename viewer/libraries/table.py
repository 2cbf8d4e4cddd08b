"""A site's own table: a preview, with a choice over each column of what it means."""

from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QLineEdit, QTableWidget, QTableWidgetItem, QWidget

from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.geometry import Spacing
from calcmap.core.library.imports import import_table
from calcmap.core.library.table import COLUMNS, CasesTable
from calcmap.core.report import counted
from calcmap.viewer.dialogs.base import Dialog
from calcmap.viewer.libraries.destination import Destination
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.basics import choice, column, label, row, set_choices, tick_box

_PREVIEW_ROWS = 50
_DROP, _KEEP = "", "keep"


def offer_table(parent: QWidget, state: AppState, path: Path) -> None:
    state.worker.submit(
        "table",
        lambda _: CasesTable.read(path, any_header=True),
        lambda table: TableDialog(parent, state, table),
        "Reading the table",
    )


class TableDialog(Dialog):
    def __init__(self, parent: QWidget, state: AppState, cases: CasesTable) -> None:
        super().__init__(parent, "Import a cases table", "Import")
        self._parent, self._cases = parent, cases
        headings, rows = cases.table.columns, cases.table.rows[:_PREVIEW_ROWS]
        meaning_of = {heading: name for name, heading in cases.headings.items()}
        preview = QTableWidget(len(rows) + 1, len(headings))
        preview.setHorizontalHeaderLabels(headings)
        preview.setVerticalHeaderLabels(["Use as", *(f"{each.sheet} {each.line}".strip() for each in rows)])
        preview.setWordWrap(False)
        preview.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        preview.horizontalHeader().setDefaultSectionSize(135)
        self.meanings = {heading: choice() for heading in headings}
        for x, (heading, box) in enumerate(self.meanings.items()):
            set_choices(
                box,
                [("Leave out", _DROP), ("Keep as a note", _KEEP), *((name, name) for name in COLUMNS)],
                meaning_of.get(heading),
            )
            preview.setCellWidget(0, x, box)
            for y, each in enumerate(rows, start=1):
                preview.setItem(y, x, QTableWidgetItem(each.cells.get(heading, "")))
        self.destination, self.update_labels = (
            Destination(state, cases.path.stem),
            tick_box("Known cases take this table’s labels"),
        )
        self.spacing = QLineEdit(placeholderText="mm")
        about = (
            f"{cases.path.name}: {counted(len(cases.table.rows), 'row')}. Patient and lesion ids are stored only"
            " as keyed hashes. case_id and notes are stored as they are, so they must hold no patient details."
            f" {cases.table.notice}"
        )
        options = row(label("Pixel size, where nothing else gives it"), self.spacing, self.update_labels, None)
        self.present(column(label(about, wrap=True), preview, options, self.destination, grow=preview), 1040, 560)

    def act(self) -> None:
        chosen = [(box.currentData(), heading) for heading, box in self.meanings.items()]
        names = [name for name, _ in chosen if name not in (_DROP, _KEEP)]
        if "image" not in names:
            raise CalcMapError("Choose which column names the image.")
        if twice := next((name for name in names if names.count(name) > 1), None):
            raise CalcMapError(f"Two columns are both used as {twice}.")
        keep = tuple(heading for name, heading in chosen if name == _KEEP)
        cases = replace(self._cases, headings={name: heading for name, heading in chosen if name in names}, keep=keep)
        spacing, update = (
            Spacing.parse(self.spacing.text()) if self.spacing.text().strip() else None,
            self.update_labels.isChecked(),
        )
        self.destination.fill(
            self._parent,
            "Importing",
            lambda library, progress: import_table(cases, library.folder, spacing, update, progress),
        )
