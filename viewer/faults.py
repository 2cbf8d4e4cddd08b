"""Errors that nobody expected: a message for the user, and a log with no patient details."""

import logging
import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from calcmap.core.errors import CalcMapError, is_out_of_memory, log
from calcmap.core.files.folders import data_folder

_LARGEST_LOG_BYTES = 2**20


class _FaultLog(logging.Handler):
    """An error is logged by its type and place alone, as its text may quote a path or a name."""

    def emit(self, record: logging.LogRecord) -> None:
        error = record.exc_info[1] if record.exc_info else None
        frames = traceback.extract_tb(error.__traceback__ if error else None)
        places = "".join(f"  {Path(at.filename).name}:{at.lineno} in {at.name}\n" for at in frames)
        with suppress(OSError):
            (path := _path()).parent.mkdir(parents=True, exist_ok=True)
            if path.exists() and path.stat().st_size > _LARGEST_LOG_BYTES:
                path.replace(path.with_suffix(".old.log"))
            with path.open("a", encoding="utf-8") as file:
                file.write(f"{datetime.now():%Y-%m-%d %H:%M} {record.levelname} {type(error).__name__}\n{places}")


log.addHandler(_FaultLog())
logging.getLogger("tifffile").addHandler(logging.NullHandler())  # or it adds lines of its own to a one-line error


def _path() -> Path:
    return data_folder() / "faults.log"


def message_for(error: BaseException) -> str:
    if isinstance(error, CalcMapError):
        return str(error)
    if is_out_of_memory(error):
        return "There is not enough memory for that. Your work is kept; close other programs, and try again."
    log.error("an unexpected error", exc_info=error)
    return f"CalcMap met an unexpected {type(error).__name__}. Your work is kept. The details are in {_path()}."
