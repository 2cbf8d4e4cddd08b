"""The Library menu."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from calcmap.core.evaluation.summary import evaluate
from calcmap.core.library import keys
from calcmap.core.library.builtin import earlier_builtin_folders, is_builtin
from calcmap.core.library.case import Case
from calcmap.core.library.exchange import SUFFIX, unpack_library, unpacked
from calcmap.core.report import counted
from calcmap.core.sources.registry import COLLECTIONS, collection_names
from calcmap.viewer.actions.host import Host
from calcmap.viewer.actions.model import Action, Choices, MenuEntry
from calcmap.viewer.dialogs.base import Ask, Confirm, choose_destination, choose_files, choose_folder
from calcmap.viewer.dialogs.report import ReportDialog
from calcmap.viewer.libraries.cases import EditCaseDialog, offer_to_add
from calcmap.viewer.libraries.collections import DownloadDialog, FolderDialog, RealCasesDialog
from calcmap.viewer.libraries.destination import create_library
from calcmap.viewer.libraries.export import offer_export
from calcmap.viewer.libraries.table import offer_table
from calcmap.viewer.state import AppState


def library_menu(host: Host) -> list[MenuEntry]:
    window, state, libraries = host.window, host.state, host.state.libraries
    ways: tuple[tuple[str, str, Callable[[], object]], ...] = (
        *(
            (f"Get {each.name}…", download.summary, partial(DownloadDialog, window, state, each.name, download))
            for each in COLLECTIONS
            if (download := each.download)
        ),
        ("Import a cases table…", "Your own archive, listed in a CSV or Excel file.", partial(_choose_table, host)),
        (
            "Import a downloaded collection…",
            f"{collection_names()}, already on this machine.",
            partial(_choose_collection, host),
        ),
        ("Open a library file…", f"A {SUFFIX} file that a colleague exported.", partial(_choose_file, host)),
    )

    def can_edit() -> bool:
        return libraries.can_change and bool(
            len(state.atlas.chosen) if state.display.look.atlas else state.searching.selected
        )

    return [
        Action("Get real cases…", lambda: RealCasesDialog(window, ways)),
        *(Action(text, run) for text, _, run in ways),
        None,
        Choices("Switch to", partial(_known, host)),
        Action("Open a library’s folder…", lambda: choose_folder(window, "Open a library’s folder", libraries.open)),
        Action(
            "New library…", lambda: Ask(window, "New library", "Its name", "My cases", partial(create_library, state))
        ),
        Action("Rename the library…", partial(_rename, host), enabled=lambda: libraries.can_change),
        None,
        Action("Add this cluster to a library…", partial(_add, host), "Ctrl+D", host.has_cluster),
        Action("Edit the chosen case…", partial(_edit, host), "Ctrl+E", can_edit),
        Action("Delete the chosen cases…", partial(_delete, host), enabled=can_edit),
        Action("Confirm the drafts…", partial(_confirm_drafts, host), enabled=lambda: libraries.can_change),
        None,
        Action("Export the library…", partial(_export_all, host), enabled=host.has_library),
        Action(
            "Export the cases chosen on the atlas…",
            lambda: offer_export(window, state, state.atlas.chosen_ids),
            enabled=lambda: len(state.atlas.chosen),
        ),
        Action("Share its key with a colleague…", partial(_share_key, host), enabled=lambda: libraries.has_key),
        Action("Take a colleague’s key…", partial(_choose_key, host)),
        Action("How good is this library?", partial(_evaluate, host), enabled=host.has_library),
    ]


def open_library_file(host: Host, path: Path) -> None:
    host.state.libraries.use(partial(unpack_library, path))


def open_key_file(host: Host, path: Path) -> None:
    def arrive(_: None) -> None:
        host.state.libraries.refresh()
        host.state.notices.tell(f"The key in {path.name} is now kept on this machine. You can delete that file.")

    host.state.worker.submit(path, lambda _: keys.take_keys(path), arrive)


def _choose_key(host: Host) -> None:
    choose_files(host.window, "Take a key", f"Keys (*{keys.SUFFIX})", lambda paths: open_key_file(host, paths[0]))


def _share_key(host: Host) -> None:
    def save(path: Path) -> None:
        if library := host.state.libraries.library:
            note = ". Hand it only to those who may know these patients, and never beside the library"
            host.state.save(path, lambda _: library.share_keys(path), note=note)

    choose_destination(host.window, "Save the library’s key", f"library{keys.SUFFIX}", f"Keys (*{keys.SUFFIX})", save)


def _choose_file(host: Host) -> None:
    choose_files(
        host.window, "Open a library", f"CalcMap library (*{SUFFIX})", lambda paths: open_library_file(host, paths[0])
    )


def _choose_table(host: Host) -> None:
    kinds = "Tables (*.csv *.tsv *.txt *.xlsx *.xls)"
    choose_files(
        host.window, "Import a cases table", kinds, lambda paths: offer_table(host.window, host.state, paths[0])
    )


def _choose_collection(host: Host) -> None:
    choose_folder(host.window, "The folder of the collection", partial(FolderDialog, host.window, host.state))


def _known(host: Host) -> list[Action]:
    libraries, current = host.state.libraries, host.state.libraries.library
    names = {folder: folder.name for folder in host.settings.recent("libraries") if folder.is_dir()}
    names |= {library.folder.absolute(): str(library.fact("name")) for library in unpacked("libraries")}
    names |= dict.fromkeys(earlier_builtin_folders(), "Simulated cases of an earlier CalcMap")
    return [
        Action("Simulated cases", partial(libraries.open, None), checked=lambda: current and is_builtin(current)),
        *(
            Action(
                name,
                partial(libraries.open, folder),
                checked=partial(bool, current and current.folder.absolute() == folder),
            )
            for folder, name in names.items()
        ),
    ]


def _rename(host: Host) -> None:
    def rename(name: str) -> None:
        host.state.libraries.change("", lambda library, _: library.set_facts(name=name))

    if snapshot := host.state.libraries.snapshot:
        Ask(host.window, "Rename the library", "Its name", snapshot.name, rename)


def _in_focus(state: AppState) -> list[int]:
    """The cases chosen on the atlas while that is shown, and otherwise the one under comparison."""
    if state.display.look.atlas:
        return state.atlas.chosen_ids
    return [state.searching.selected_id] if state.searching.selected_id else []


def _add(host: Host) -> None:
    if document := host.state.images.active:
        offer_to_add(host.window, host.state, document)


def _edit(host: Host) -> None:
    ids, listed = _in_focus(host.state), host.workspace.map.chosen.cases
    if len(ids) > 1 and listed.currentRow() < 0:
        host.state.notices.tell("Click the case to edit in the list below the atlas.")
    elif library := host.state.libraries.library:
        wanted = ids if len(ids) == 1 else [listed.cases[listed.currentRow()].id]
        host.state.worker.submit(
            "edit case",
            lambda _: library.cases(wanted),
            lambda cases: [EditCaseDialog(host.window, host.state, case) for case in cases],
        )


def _delete(host: Host) -> None:
    state, ids = host.state, _in_focus(host.state)

    def ask(cases: list[Case]) -> None:
        what = f"{counted(len(ids), 'view')} ({', '.join(case.case_id for case in cases)}{', …' * (len(ids) > 3)})"
        question = f"Delete {what}, with pixels, marks and labels? This cannot be undone."
        Confirm(
            host.window,
            "Delete",
            question,
            "Delete",
            lambda: state.libraries.change("Deleting", lambda each, _: each.delete(ids)),
        )

    if library := state.libraries.library:
        state.worker.submit("edit case", lambda _: library.cases(ids[:3]), ask)


def _confirm_drafts(host: Host) -> None:
    state, library = host.state, host.state.libraries.library

    def ask(ids: list[int]) -> None:
        if not ids:
            state.notices.tell("This library has no drafts.")
            return
        question = f"Confirm {counted(len(ids), 'draft')}? They will be searched like every other case."
        confirm = partial(state.libraries.change, "Confirming", lambda each, _: each.confirm(ids), library=library)
        Confirm(host.window, "Drafts", question, "Confirm", confirm)

    if library:
        state.worker.submit("drafts", lambda _: library.case_ids(drafts=True), ask)


def _export_all(host: Host) -> None:
    if snapshot := host.state.libraries.snapshot:
        offer_export(host.window, host.state, snapshot.index.examples.ids.tolist())


def _evaluate(host: Host) -> None:
    if library := host.state.libraries.library:
        stages = (partial(evaluate, library, quick) for quick in (True, False))
        ReportDialog(host.window, host.state.worker, "How good is this library?", *stages)
