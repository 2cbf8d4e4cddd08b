"""CBIS-DDSM on disk, as the archive's retriever or Kaggle's JPEG copy lays it out."""

from collections import defaultdict
from pathlib import Path

from calcmap.core.errors import CalcMapError, blaming, passing_over_damage
from calcmap.core.imaging.formats import open_image
from calcmap.core.library.imports import ImportReport
from calcmap.core.library.library import Library
from calcmap.core.progress import Progress
from calcmap.core.sources import cbis
from calcmap.core.sources.collection import LocalCopy


def tables_in(copy: LocalCopy) -> list[Path]:
    return [copy.named[name] for name in cbis.TABLES if name in copy.named]


def import_copy(copy: LocalCopy, library_folder: Path, progress: Progress) -> ImportReport:
    views, series = cbis.read_views(tables_in(copy)), _series(copy, progress)
    if not (present := [view for view in views if any(uid in series for uid in view.series)]):
        raise CalcMapError(f"{copy.folder}: holds none of CBIS-DDSM’s calcification crops")
    report = cbis.import_views(
        present, lambda uid: [open_image(f) for f in series.get(uid, ())], Library.create(library_folder), progress
    )
    if missing := len(views) - len(present):
        report.notices.append(f"{missing:,} of the tables’ views are not in this folder.")
    return report


def _series(copy: LocalCopy, progress: Progress) -> dict[str, list[Path]]:
    from calcmap.core.imaging.dicom import attributes, read_header  # pydicom is slow to import

    series = defaultdict(list)
    for done, file in enumerate(copy.files):
        progress("Reading headers", done, len(copy.files))
        if file.suffix.lower() in (".jpg", ".jpeg", ".png"):
            series[file.parent.name].append(file)
        elif file.suffix.lower() == ".dcm":
            # The view of a file that cannot be read is reported later, as lacking a crop or as missing.
            with passing_over_damage(), blaming(file, "cannot be read"):
                series[attributes.text(read_header(file)[0], "SeriesInstanceUID")].append(file)
    return series
