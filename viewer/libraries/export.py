"""Exporting a library, or some of its cases."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from calcmap.core.library.exchange import SUFFIX, export_library, leaving_text
from calcmap.core.report import counted
from calcmap.viewer.dialogs.base import choose_destination
from calcmap.viewer.dialogs.export_preview import Leaving, LeavingDialog
from calcmap.viewer.state import AppState
from calcmap.viewer.widgets.basics import label, tick_box


def offer_export(parent: QWidget, state: AppState, ids: Sequence[int]) -> None:
    library, snapshot, renumbered = state.libraries.library, state.libraries.snapshot, False
    if library is None or snapshot is None:
        return

    def read(row: int) -> Leaving:
        return Leaving.of_case(leaving_text(library.cases([ids[row]])[0], renumbered), library, ids[row])

    def set_renumbered(ticked: bool) -> None:
        nonlocal renumbered
        renumbered = ticked
        dialog.model.read_again()

    def export(left_out: set[int]) -> None:
        kept = [case for row, case in enumerate(ids) if row not in left_out]

        def save(path: Path) -> None:
            state.save(path, partial(export_library, library, path, kept, renumbered), "Exporting")

        choose_destination(parent, "Export cases", f"cases{SUFFIX}", f"CalcMap library (*{SUFFIX})", save)

    renumber = tick_box("Replace the case ids by numbers")
    renumber.toggled.connect(set_renumbered)
    dialog = LeavingDialog(
        parent,
        state,
        f"These {counted(len(ids), 'view')} will leave, with the text beside them,"
        f" their models and the name “{snapshot.name}”. {snapshot.credit}",
        len(ids),
        read,
        export,
        renumber,
        label("The key to the patient ids, and reader studies, stay here.", "dim"),
    )
