"""What CalcMap must know of a public collection to import it."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

from calcmap.core.library.imports import ImportReport
from calcmap.core.library.library import Library
from calcmap.core.progress import Progress


@dataclass(frozen=True)
class LocalCopy:
    """A folder that the user has already downloaded."""

    folder: Path
    files: tuple[Path, ...]  # at any depth

    @classmethod
    def at(cls, folder: Path, progress: Progress) -> Self:
        files: list[Path] = []
        for parent, _, names in os.walk(folder):
            progress("Looking through the folder", 0, 0)
            files += (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        return cls(folder, tuple(files))

    @cached_property
    def named(self) -> dict[str, Path]:
        """By name, in lower case. People keep the tables beside a download as often as inside it."""
        return {file.name.lower(): file for file in [*self.folder.absolute().parent.glob("*.csv"), *self.files]}


@dataclass(frozen=True)
class Download:
    summary: str
    terms_of_use: tuple[str, ...]
    fill: Callable[[Library, Progress], ImportReport]  # adds what the library still lacks


@dataclass(frozen=True)
class Collection:
    key: str  # as in the command `library get-KEY`
    name: str
    known_by: str  # what a copy must hold
    is_in: Callable[[LocalCopy], bool]
    import_copy: Callable[[LocalCopy, Path, Progress], ImportReport]  # into the library in that folder
    download: Download | None = None
