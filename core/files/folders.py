"""Where CalcMap keeps a user's own data."""

import os
import re
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from platformdirs import user_data_path

from calcmap.core.errors import accessing

_ABANDONED_SECONDS = 1800


def data_folder() -> Path:
    """The folder of the built-in library, saved marks and settings. CALCMAP_HOME moves it."""
    return Path(os.environ.get("CALCMAP_HOME") or user_data_path("CalcMap", appauthor=False))


def bundled_folder() -> Path:
    """What an installer carries ready-made, laid out as the data folder is. CALCMAP_BUNDLED moves it."""
    return Path(os.environ.get("CALCMAP_BUNDLED") or Path(sys.prefix) / "calcmap-bundled")


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """For work in progress. It is in the data folder, so that a kill leaves nothing among the user's own files."""
    parent = data_folder() / "scratch"
    with accessing(parent, "cannot be written"):
        parent.mkdir(parents=True, exist_ok=True)
        sweep_scratch()
        made = tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True)
    with made as folder:
        yield Path(folder)


def sweep_scratch() -> None:
    """Remove what a killed CalcMap left. Work that is still going on keeps touching its files."""
    for folder in data_folder().glob("scratch/*"):
        with suppress(OSError):  # another CalcMap is removing it
            if time.time() - max(each.stat().st_mtime for each in (folder, *folder.iterdir())) > _ABANDONED_SECONDS:
                shutil.rmtree(folder)


def new_folder(kind: str, name: str) -> Path:
    """A path in the data folder that is not yet in use. `name` may be a stranger's text."""
    stem = "-".join(re.findall(r"\w+", name.casefold()))[:40] or "untitled"
    paths = (data_folder() / kind / f"{stem}-{number}" for number in count(1))
    return next(path for path in paths if not path.exists())
