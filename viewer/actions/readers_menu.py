"""The Readers menu."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt

from calcmap.core.errors import CalcMapError
from calcmap.core.studies.scores import read_sheet
from calcmap.core.studies.study import SUFFIX, Study, open_study, studies_in
from calcmap.viewer.actions.host import Host
from calcmap.viewer.actions.model import Action, Choices, MenuEntry
from calcmap.viewer.dialogs.base import choose_files
from calcmap.viewer.studies.design import offer_design
from calcmap.viewer.studies.organiser import StudyDialog, begin_reading


def readers_menu(host: Host) -> list[MenuEntry]:
    libraries = host.state.libraries

    def choose_study() -> None:
        choose_files(host.window, "Open a study", f"Studies (*{SUFFIX})", lambda paths: open_study_file(host, paths[0]))

    def own_studies() -> list[Action]:
        return (
            [Action(study.title, partial(_organise, host, study)) for study in studies_in(libraries.library)]
            if libraries.library
            else []
        )

    return [
        Action(
            "Design a reader study…",
            lambda: offer_design(host.window, host.state, partial(_organise, host)),
            enabled=lambda: libraries.writable,
        ),
        Choices("This library’s studies", own_studies, host.has_library),
        None,
        Action("Read a study that was sent to me…", choose_study),
    ]


def _organise(host: Host, study: Study) -> StudyDialog | None:
    library = host.state.libraries.library
    return StudyDialog(host.window, host.state, library, study) if library else None


def open_study_file(host: Host, path: Path) -> None:
    host.state.worker.submit(
        "study", partial(open_study, path), lambda found: begin_reading(host.window, *found), "Opening the study"
    )


def open_scores_file(host: Host, path: Path) -> None:
    """Into its study, which is in the open library."""

    def find(_: object) -> Study:
        wanted = read_sheet(path).study
        if found := next((study for study in (studies_in(library) if library else ()) if study.id == wanted), None):
            return found
        raise CalcMapError(f"{path.name}: these scores are from a study that is not in the open library")

    def take_in(study: Study) -> None:
        showing = (d for d in host.window.findChildren(StudyDialog) if d.isVisible() and d.study.id == study.id)
        if dialog := next(showing, None) or _organise(host, study):
            dialog.take_in([path])

    if (library := host.state.libraries.library) is None and host.state.libraries.opening:
        host.state.libraries.changed.connect(
            partial(open_scores_file, host, path), Qt.ConnectionType.SingleShotConnection
        )
    else:
        host.state.worker.submit(path, find, take_in)
