"""Where CalcMap keeps a user's own data."""

import os
import re
import sys
from itertools import count
from pathlib import Path

from platformdirs import user_data_path


def data_folder() -> Path:
    """The folder of the built-in library, saved marks and settings. CALCMAP_HOME moves it."""
    return Path(os.environ.get("CALCMAP_HOME") or user_data_path("CalcMap", appauthor=False))


def bundled_folder() -> Path:
    """What an installer carries ready-made, laid out as the data folder is. CALCMAP_BUNDLED moves it."""
    return Path(os.environ.get("CALCMAP_BUNDLED") or Path(sys.prefix) / "calcmap-bundled")


def new_folder(kind: str, name: str) -> Path:
    """A path in the data folder that is not yet in use. `name` may be a stranger's text."""
    stem = "-".join(re.findall(r"\w+", name.casefold()))[:40] or "untitled"
    paths = (data_folder() / kind / f"{stem}-{number}" for number in count(1))
    return next(path for path in paths if not path.exists())
