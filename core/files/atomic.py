"""Writes that leave either the old file or the whole new one."""

import os
import shutil
import uuid
from pathlib import Path

from calcmap.core.errors import CalcMapError, accessing


def write_atomically(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    with accessing(path, "cannot be written"):
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def move_into_place(finished: Path, path: Path) -> None:
    """From a scratch folder. Onto another disk it must be copied, under a name that shows it to be unfinished."""
    with accessing(path, "cannot be written"):
        try:
            finished.replace(path)
        except OSError:
            partial = path.with_name(f"{path.name}.unfinished")
            try:
                shutil.copyfile(finished, partial)
                with partial.open("r+b") as file:
                    os.fsync(file.fileno())
                partial.replace(path)
            finally:
                partial.unlink(missing_ok=True)


def refuse_to_overwrite(out: Path, *sources: Path | None) -> None:
    if out.exists() and any(source and source.exists() and out.samefile(source) for source in sources):
        raise CalcMapError(f"{out}: that is a file being read, and CalcMap never writes to one")
