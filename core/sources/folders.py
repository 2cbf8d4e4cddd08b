"""Collections that the user has already downloaded."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from calcmap.core.detection.imported import load_clusters
from calcmap.core.errors import CalcMapError
from calcmap.core.files.tables import Row, read_table
from calcmap.core.imaging.formats import open_image
from calcmap.core.imaging.geometry import Spacing
from calcmap.core.library.case import NewCase, prepare_case
from calcmap.core.library.imports import Entry, ImportReport, import_entries
from calcmap.core.library.labels import Labels
from calcmap.core.library.library import Library
from calcmap.core.marks.formats.osirix import read_osirix
from calcmap.core.marks.model import Shape
from calcmap.core.progress import Progress, silent
from calcmap.core.sources import cbis

_INBREAST_CREDIT = "INbreast (Moreira et al., 2012), for research use."
_INBREAST_SPACING = Spacing(0.07, 0.07, "INbreast’s detector")
# Such as 20586908_6c613a14b80a8591_MG_R_CC_ANON.dcm: the image's number, then the patient.
_INBREAST_IMAGE = re.compile(r"(\d{8})_([0-9a-f]+)_.*\.dcm", re.IGNORECASE)
_FEWEST_IN_A_GROUP = 3


def import_folder(folder: Path, library_folder: Path, progress: Progress = silent) -> ImportReport:
    """CBIS-DDSM, as the archive's retriever or Kaggle's JPEG copy lays it out, or INbreast."""
    files = list(_files_in(folder, progress))
    # People keep the tables beside the download as often as inside it.
    named = {file.name.lower(): file for file in [*folder.absolute().parent.glob("*.csv"), *files]}
    if any(_INBREAST_IMAGE.fullmatch(file.name) for file in files):
        return _import_inbreast(files, named, Library.create(library_folder), progress)
    if not (tables := [named[name] for name in cbis.TABLES if name in named]):
        raise CalcMapError(f"{folder}: holds neither INbreast’s images nor CBIS-DDSM’s table {cbis.TABLES[0]}")
    views, series = cbis.read_views(tables), _cbis_series(files, progress)
    if not (present := [view for view in views if any(uid in series for uid in view.series)]):
        raise CalcMapError(f"{folder}: holds none of CBIS-DDSM’s calcification crops")
    report = cbis.import_views(
        present, lambda uid: [open_image(f) for f in series.get(uid, ())], Library.create(library_folder), progress
    )
    if missing := len(views) - len(present):
        report.notices.append(f"{missing:,} of the tables’ views are not in this folder.")
    return report


def _files_in(folder: Path, progress: Progress) -> Iterator[Path]:
    for parent, _, names in os.walk(folder):
        progress("Looking through the folder", 0, 0)
        yield from (Path(parent, name) for name in sorted(names) if not name.startswith("."))


def _cbis_series(files: list[Path], progress: Progress) -> dict[str, list[Path]]:
    from calcmap.core.imaging.dicom import attributes, read_header  # pydicom is slow to import

    series = defaultdict(list)
    for done, file in enumerate(files):
        progress("Reading headers", done, len(files))
        if file.suffix.lower() in (".jpg", ".jpeg", ".png"):
            series[file.parent.name].append(file)
        elif file.suffix.lower() == ".dcm":
            try:
                series[attributes.text(read_header(file)[0], "SeriesInstanceUID")].append(file)
            except Exception:  # its view is then reported as lacking a crop, or as missing
                continue
    return series


def _import_inbreast(files: list[Path], named: dict[str, Path], library: Library, progress: Progress) -> ImportReport:
    table = named.get("inbreast.csv") or named.get("inbreast.xlsx")
    rows = (
        {row.text("file_name").partition(".")[0]: row for row in read_table(table, ["file_name"]).rows} if table else {}
    )
    entries = [
        Entry(
            str(file),
            partial(_inbreast_cases, file, named[f"{found[1]}.xml"], found[2], rows.get(found[1], Row(0, {}))),
        )
        for file in files
        if (found := _INBREAST_IMAGE.fullmatch(file.name)) and f"{found[1]}.xml" in named
    ]
    if not entries:
        raise CalcMapError("INbreast’s XML files of marks (AllXML) were not found beside its images")
    library.add_credit(_INBREAST_CREDIT)
    report = import_entries(library, entries, len(entries), progress=progress)
    report.notices.append("INbreast records no outcomes or terms, so these cases have none.")
    return report


def _inbreast_cases(file: Path, marks: Path, patient: str, row: Row) -> list[NewCase]:
    image = open_image(file)
    image = image.with_spacing(image.spacing or _INBREAST_SPACING)
    if not read_osirix(marks, image).figures:
        return []
    cells = {
        "side": row.text("laterality"),
        "view": row.text("view"),
        "density": row.text("acr"),
        "acquisition": "digital",
    }
    # The category is that of the whole image, and may be for a mass: it is neither the cluster's, nor an outcome.
    category = (("BI-RADS of the image", row.text("bi_rads")),) if row.text("bi_rads") else ()
    labels = replace(Labels.parse(cells), notes=category)
    clusters = [
        c
        for c in load_clusters(marks, image)
        if c.region.shape is Shape.LASSO or len(c.calcifications) >= _FEWEST_IN_A_GROUP
    ]
    return [
        prepare_case(image, c, labels, f"INbreast-{marks.stem}-{n}", patient) for n, c in enumerate(clusters, start=1)
    ]
