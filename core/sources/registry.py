"""The public collections. Each is one module and one line here; the menus and the commands follow from it."""

from pathlib import Path

from calcmap.core.errors import CalcMapError
from calcmap.core.library.imports import ImportReport
from calcmap.core.progress import Progress, silent
from calcmap.core.sources import cbis_archive, inbreast
from calcmap.core.sources.collection import Collection, LocalCopy

COLLECTIONS: list[Collection] = [
    cbis_archive.COLLECTION,
    inbreast.COLLECTION,
]


def import_folder(folder: Path, library_folder: Path, progress: Progress = silent) -> ImportReport:
    """Whichever collection the folder holds."""
    copy = LocalCopy.at(folder, progress)
    if found := next((collection for collection in COLLECTIONS if collection.is_in(copy)), None):
        return found.import_copy(copy, library_folder, progress)
    raise CalcMapError(f"{folder}: holds neither {' nor '.join(collection.known_by for collection in COLLECTIONS)}")


def collection_names() -> str:
    return " or ".join(collection.name for collection in COLLECTIONS)
