"""Fill the data folder with what an installer carries. The build runs this in the Python that it ships.

Usage: ready_made.py CREDITS.txt [FILE.calcmap | FILE.calclesson ...]
"""

import shutil
import sys
from pathlib import Path

from calcmap.core.errors import CalcMapError
from calcmap.core.files.folders import data_folder
from calcmap.core.library.builtin import builtin_library
from calcmap.core.library.exchange import unpack_library
from calcmap.core.library.library import Library
from calcmap.core.storage.database import FILE_NAME
from calcmap.core.teaching.lesson import Lesson
from calcmap.core.teaching.shipped import shipped_lessons
from calcmap.viewer.bundled import share_pixels


def main(credits: Path, *extras: Path) -> None:
    builtin_library()
    shipped_lessons()
    own = _libraries()
    for extra in extras:
        Lesson.unpack(extra) if extra.suffix == ".calclesson" else unpack_library(extra).train()
    lines = []
    for folder in sorted(_libraries() - own):
        library = Library(folder)
        lines.append(f"{library.fact('name')}\n{library.fact('credit') or 'No credit is recorded.'}\n")
        # Named by content, so that it meets neither a user's own folder nor that of an older edition.
        folder.rename(folder.with_name(f"{folder.name}-{library.fact('unpacked_from')[:8]}"))
    share_pixels(data_folder())
    for private in ("keys", "scratch"):
        shutil.rmtree(data_folder() / private, ignore_errors=True)
    if lines:
        credits.write_text("\n".join(lines), encoding="utf-8")


def _libraries() -> set[Path]:
    return {file.parent for file in data_folder().rglob(FILE_NAME)}


if __name__ == "__main__":
    try:
        main(*map(Path, sys.argv[1:]))
    except CalcMapError as error:
        sys.exit(str(error))
