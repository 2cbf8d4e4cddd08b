"""INbreast, which its authors send on request, so it is imported only from a folder."""

import re
from dataclasses import replace
from functools import partial
from pathlib import Path

from calcmap.core.detection.imported import load_clusters
from calcmap.core.errors import CalcMapError, blaming
from calcmap.core.files.tables import Row, read_table
from calcmap.core.imaging.formats import open_image
from calcmap.core.imaging.geometry import Spacing
from calcmap.core.library.case import NewCase, prepare_case
from calcmap.core.library.imports import Entry, ImportReport, import_entries
from calcmap.core.library.labels import Labels
from calcmap.core.library.library import Library
from calcmap.core.marks.formats.osirix import read_osirix
from calcmap.core.marks.model import Shape
from calcmap.core.progress import Progress
from calcmap.core.sources.collection import Collection, LocalCopy

_CREDIT = "INbreast (Moreira et al., 2012), for research use."
_SPACING = Spacing(0.07, 0.07, "INbreast’s detector")
# Such as 20586908_6c613a14b80a8591_MG_R_CC_ANON.dcm: the image's number, then the patient.
_IMAGE = re.compile(r"(\d{8})_([0-9a-f]+)_.*\.dcm", re.IGNORECASE)
_FEWEST_IN_A_GROUP = 3


def _import_copy(copy: LocalCopy, library_folder: Path, progress: Progress) -> ImportReport:
    named = copy.named
    table = named.get("inbreast.csv") or named.get("inbreast.xlsx") or named.get("inbreast.xls")
    rows = (
        {row.text("file_name").partition(".")[0]: row for row in read_table(table, ["file_name"]).rows} if table else {}
    )
    entries = [
        Entry(
            str(file),
            partial(_cases, file, named[f"{found[1]}.xml"], found[2], rows.get(found[1], Row(0, {}))),
        )
        for file in copy.files
        if (found := _IMAGE.fullmatch(file.name)) and f"{found[1]}.xml" in named
    ]
    if not entries:
        raise CalcMapError("INbreast’s XML files of marks (AllXML) were not found beside its images")
    library = Library.create(library_folder)
    library.add_credit(_CREDIT)
    report = import_entries(library, entries, len(entries), progress=progress, collection=COLLECTION.name)
    report.notices.append("INbreast records no outcomes or terms, so these cases have none.")
    return report


def _cases(file: Path, marks: Path, patient: str, row: Row) -> list[NewCase]:
    image = open_image(file)
    image = image.with_spacing(image.spacing or _SPACING)
    with blaming(marks, "cannot be read as marks"):
        if not read_osirix(marks, image).clusters:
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


COLLECTION = Collection(
    "inbreast",
    "INbreast",
    "INbreast’s images",
    lambda copy: any(_IMAGE.fullmatch(f.name) for f in copy.files),
    _import_copy,
)
