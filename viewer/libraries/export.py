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
        crop = library.crop(ids[row])
        return Leaving.of_crop(leaving_text(library.cases([ids[row]])[0], renumbered), crop)

    def set_renumbered(ticked: bool) -> None:
        nonlocal renumbered
        renumbered = ticked
        dialog.model.read_again()

    def export(path: Path) -> None:
        state.save(path, partial(export_library, library, path, ids, renumbered), "Exporting")

    renumber = tick_box("Replace the case ids by numbers")
    renumber.toggled.connect(set_renumbered)
    dialog = LeavingDialog(
        parent,
        state.worker,
        f"These {counted(len(ids), 'view')} will leave, with the text beside them,"
        f" their models and the name “{snapshot.name}”. {snapshot.credit}",
        len(ids),
        read,
        lambda: choose_destination(parent, "Export cases", f"cases{SUFFIX}", f"CalcMap library (*{SUFFIX})", export),
        renumber,
        label("The key to the patient ids, and reader studies, stay here.", "dim"),
    )
