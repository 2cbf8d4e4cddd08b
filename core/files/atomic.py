"""Writes that leave either the old file or the whole new one."""

import os
import uuid
from pathlib import Path

from calcmap.core.errors import CalcMapError, blaming


def write_atomically(path: Path, content: bytes) -> None:
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    with blaming(path, "cannot be written"):
        try:
            with draft.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(path)
        finally:
            draft.unlink(missing_ok=True)


def refuse_to_overwrite(out: Path, *sources: Path | None) -> None:
    if out.exists() and any(source and source.exists() and out.samefile(source) for source in sources):
        raise CalcMapError(f"{out}: that is a file being read, and CalcMap never writes to one")
