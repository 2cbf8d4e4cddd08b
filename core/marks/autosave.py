"""Marks that save themselves, filed by the image's pixels so that they follow it when it is moved."""

from contextlib import AbstractContextManager, suppress
from pathlib import Path

from calcmap.core.errors import CalcMapError, OutOfMemoryError, accessing
from calcmap.core.files.folders import data_folder
from calcmap.core.marks.document import marks_from_json, save_marks
from calcmap.core.marks.merge import merge_marks
from calcmap.core.marks.model import MAX_CLUSTERS, Marks
from calcmap.core.storage.database import exclusive

_PATIENCE_SECONDS = 20


class _SetAsideError(CalcMapError):
    """The saved marks could not be understood, and have been kept under another name."""


def _path(fingerprint: str) -> Path:
    return data_folder() / "marks" / f"{fingerprint}.json"


def remember_marks(marks: Marks, base: Marks) -> Marks:
    """Save what has changed since `base`, and keep what other windows have changed. Gives what is now saved."""
    path = _path(marks.fingerprint)
    with accessing(path.parent, "marks cannot be saved there"):
        path.parent.mkdir(parents=True, exist_ok=True)
    with _alone():
        with suppress(_SetAsideError):
            marks = merge_marks(base, marks, _read(path) or base)
        if len(marks.clusters) > MAX_CLUSTERS:
            raise CalcMapError(f"With another window’s, this image has over {MAX_CLUSTERS} clusters; delete some")
        save_marks(path, marks)
    return marks


def recall_marks(fingerprint: str) -> Marks | None:
    if not (path := _path(fingerprint)).exists():
        return None
    with _alone():  # Windows cannot replace a file while another program reads it
        return _read(path)


def _alone() -> AbstractContextManager[None]:
    return exclusive(data_folder() / "marks.lock", _PATIENCE_SECONDS)


def _read(path: Path) -> Marks | None:
    if not path.exists():
        return None
    with accessing(path, "cannot be read"):  # which may pass, so the file stays where it is
        content = path.read_bytes()
    try:
        return marks_from_json(content, path)
    except OutOfMemoryError:
        raise
    except CalcMapError as error:
        # The next edit would otherwise write over what may still be recovered.
        kept = path.replace(path.with_suffix(f".{path.stat().st_mtime_ns}.unread"))
        raise _SetAsideError(f"{error}. The file was kept as {kept.name}") from error
