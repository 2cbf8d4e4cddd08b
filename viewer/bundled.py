"""The libraries and lessons that an installer carries ready-made, so that a first start need not make them."""

import os
import shutil
import tempfile
from pathlib import Path

from calcmap.core.errors import accessing
from calcmap.core.files.atomic import write_atomically
from calcmap.core.files.folders import bundled_folder, data_folder
from calcmap.core.library.library import Library
from calcmap.core.progress import Progress, silent
from calcmap.core.storage import database
from calcmap.core.storage.database import FILE_NAME

_DELIVERED = "delivered.txt"


def seed_data_folder(progress: Progress = silent) -> Path | None:
    """Copy what the data folder lacks. Gives the folder of a library of real cases, if one was copied just now."""
    source, home = bundled_folder(), data_folder()
    items = sorted(file.parent.relative_to(source) for file in source.rglob(FILE_NAME))
    if not items:
        return None
    real = None
    with accessing(home, "cannot be written"):
        record = home / _DELIVERED
        delivered = record.read_text("utf-8", "replace").splitlines() if record.exists() else []
        missing = [item for item in items if item.as_posix() not in delivered and not (home / item).exists()]
        for done, item in enumerate(missing):
            progress("Copying the ready-made cases", done, len(missing))
            _copy_whole(source / item, home / item, source)
            if item.parent.name:  # what the user deletes stays deleted, except the built-in library
                delivered.append(item.as_posix())
                write_atomically(record, "\n".join(delivered).encode())
            if real is None and item.parent.name == "libraries" and not Library(home / item).fact("simulated"):
                real = home / item
    return real


def share_pixels(bundle: Path) -> None:
    """For the build: where a lesson repeats a crop of the built-in library, it keeps only that crop's number.

    PNG data does not compress, so the download would carry it twice. Seeding puts the pixels back.
    """
    with database.transaction(_builtin_file(bundle)) as builtin:
        numbers = dict(builtin.select("crops", "pixels", "id"))
    for file in bundle.glob(f"lessons/*/{FILE_NAME}"):
        with database.transaction(file, write=True) as lesson:
            for case, pixels in lesson.select("crops", "id", "pixels"):
                lesson.update("crops", {"pixels": numbers.get(pixels, pixels)}, id=case)
        database.compact(file)


def _restore_pixels(file: Path, bundle: Path) -> None:
    with database.transaction(file, write=True) as lesson:
        if shared := lesson.shared_pixels():
            with database.transaction(_builtin_file(bundle)) as builtin:
                for case, number in shared:
                    lesson.update("crops", builtin.one("crops", "pixels", id=number) or {}, id=case)


def _builtin_file(bundle: Path) -> Path:
    (file,) = bundle.glob(f"simulated-*/{FILE_NAME}")
    return file


def _copy_whole(source: Path, target: Path, bundle: Path) -> None:
    """The folder appears complete or not at all, and without the read-only modes of an installed copy."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".") as scratch:
        draft = Path(scratch) / "draft"
        draft.mkdir()
        shutil.copyfile(source / FILE_NAME, draft / FILE_NAME)
        _restore_pixels(draft / FILE_NAME, bundle)
        with (draft / FILE_NAME).open("r+b") as file:
            os.fsync(file.fileno())
        try:
            draft.rename(target)
        except OSError:
            if not target.exists():  # otherwise a second start, at the same moment, came first
                raise
