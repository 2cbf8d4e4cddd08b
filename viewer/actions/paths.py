"""What becomes of a path that is dropped, double-clicked or named on the command line."""

from collections.abc import Callable, Sequence
from pathlib import Path

from calcmap.core.imaging.geometry import Spacing
from calcmap.core.library import exchange, keys
from calcmap.core.marks.formats.registry import is_named_as_marks
from calcmap.core.storage.database import FILE_NAME
from calcmap.core.studies import scores, study
from calcmap.core.teaching import lesson
from calcmap.viewer.actions.host import Host
from calcmap.viewer.actions.library_menu import open_key_file, open_library_file
from calcmap.viewer.actions.readers_menu import open_scores_file, open_study_file
from calcmap.viewer.actions.teach_menu import open_lesson_file
from calcmap.viewer.dialogs.marks import load_marks

_OWN_FILES: dict[str, Callable[[Host, Path], None]] = {
    exchange.SUFFIX: open_library_file,
    keys.SUFFIX: open_key_file,
    lesson.SUFFIX: open_lesson_file,
    study.SUFFIX: open_study_file,
    scores.SUFFIX: open_scores_file,
}


def open_paths(host: Host, paths: Sequence[Path], spacing: Spacing | None = None) -> None:
    """Any mixture. Marks go onto the image that opens with them."""
    images, marks = [], []
    for path in paths:
        if opener := _OWN_FILES.get(path.suffix.lower()):
            opener(host, path)
        elif path.name == FILE_NAME or (path / FILE_NAME).is_file():
            host.state.libraries.open(path)
        elif is_named_as_marks(path):
            marks.append(path)
        else:
            images.append(path)
    if images:
        host.state.images.open(images, spacing, then=lambda: open_marks(host, marks))
    else:
        open_marks(host, marks)


def open_marks(host: Host, paths: Sequence[Path]) -> None:
    for path in paths:
        if document := host.state.images.active:
            load_marks(host.window, host.state, document, path)
        else:
            host.state.notices.error(
                f"{path.name}: open its image first. A table of cases goes in by the Library menu."
            )
