"""CBIS-DDSM's calcification cases: its tables, and the patients, scanners and crops behind them."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.detection.regions import mark_region
from calcmap.core.errors import CalcMapError, accessing
from calcmap.core.files.tables import Row, read_table
from calcmap.core.imaging.geometry import Spacing
from calcmap.core.imaging.mammogram import Mammogram, from_array
from calcmap.core.library.case import NewCase, prepare_case
from calcmap.core.library.imports import Entry, ImportReport, import_entries
from calcmap.core.library.labels import Labels
from calcmap.core.library.library import Library
from calcmap.core.progress import Progress, in_parallel

NAME = "CBIS-DDSM"
CREDIT = "CBIS-DDSM (Sawyer-Lee, Gimenez, Hoogi and Rubin), CC BY 3.0, doi:10.7937/K9/TCIA.2016.7O02S9CY."
TABLES = ("calc_case_description_train_set.csv", "calc_case_description_test_set.csv")
_LABEL_HEADINGS = {
    "pathology": "pathology",
    "morphology": "calc_type",
    "distribution": "calc_distribution",
    "side": "left_or_right_breast",
    "view": "image_view",
    "assessment": "assessment",
    "density": "breast_density",
}
_GIVE_UP_AFTER = 8  # patients in a row of whom nothing arrived

SeriesReader = Callable[[str], Sequence[Mammogram]]  # the images of a series, by its UID


@dataclass(frozen=True)
class CbisView:
    case_id: str
    patient_id: str
    lesion_id: str
    series: tuple[str, ...]
    labels: Labels


def read_views(tables: Iterable[Path]) -> list[CbisView]:
    views = []
    for table in tables:
        for row in read_table(table, ["patient_id", "cropped_image_file_path", "roi_mask_file_path"]).rows:
            with accessing(f"{table}, {row.where}", "cannot be read"):
                views.append(_view(row))
    return views


def _view(row: Row) -> CbisView:
    # A path is image name / study UID / series UID / file name. The file names match no download.
    crop, mask = (row.text(column).split("/") for column in ("cropped_image_file_path", "roi_mask_file_path"))
    if min(len(crop), len(mask)) < 3:
        raise CalcMapError("not a row of CBIS-DDSM’s table, as its paths name no series")
    labels = Labels.parse(
        {name: row.text(heading) for name, heading in _LABEL_HEADINGS.items()} | {"acquisition": "film"}
    )
    lesion = f"{labels.side} {row.text('abnormality_id')}"
    return CbisView(crop[0], row.text("patient_id"), lesion, tuple(dict.fromkeys((crop[2], mask[2]))), labels)


def import_views(
    views: Sequence[CbisView], read_series: SeriesReader, library: Library, progress: Progress
) -> ImportReport:
    """Patient by patient, as the spacing rests on all of a patient's films. Finished patients are skipped."""
    library.upgrade(progress)
    known, patients = set(library.snapshot().index.case_ids), defaultdict(list)
    for view in views:
        patients[view.patient_id].append(view)
    unfinished = [own for own in patients.values() if any(view.case_id not in known for view in own)]
    library.add_credit(CREDIT)

    def entries() -> Iterator[Entry]:
        failures = 0
        for own, found in zip(unfinished, in_parallel(partial(_read_patient, read_series), unfinished), strict=True):
            failures = failures + 1 if all(isinstance(crop, str) for crop in found.crops) else 0
            if failures == _GIVE_UP_AFTER:
                raise CalcMapError(f"{found.crops[0]}. What has arrived is kept; run it again to go on from there")
            for view, crop in zip(own, found.crops, strict=True):
                if view.case_id not in known:
                    yield Entry(view.case_id, partial(_case, view, crop, found.films))

    wanted = sum(view.case_id not in known for view in views)
    report = import_entries(library, entries(), wanted, progress=progress, collection=NAME)
    report.already_there += len(views) - wanted
    return report


@dataclass(frozen=True, eq=False)
class _Patient:
    crops: list[Array | str]  # or why there is none
    films: frozenset[tuple[int, int]]  # their sizes, which the masks have too


def _read_patient(read_series: SeriesReader, views: list[CbisView]) -> _Patient:
    crops: list[Array | str] = []
    films = set()
    for view in views:
        try:
            found = []
            for image in (image for uid in view.series for image in read_series(uid)):
                if _is_mask(pixels := image.frame().pixels):
                    films.add((image.rows, image.columns))
                else:
                    found.append(pixels)
            crops.append(min(found, key=np.size) if found else "its series holds a mask, but no crop")
        except CalcMapError as error:
            crops.append(str(error))
    return _Patient(crops, frozenset(films))


def _is_mask(pixels: Array) -> bool:
    """Black and white alone, but for the fringe that JPEG adds."""
    sample, top = pixels[::4, ::4], int(pixels.max())
    return bool(np.mean((sample > 0.1 * top) & (sample < 0.9 * top)) < 0.005)


def scanner_of(films: frozenset[tuple[int, int]]) -> tuple[str, float]:
    """Lumisys films have sides that are multiples of 8. The others' seldom do, and differ by only 4% in spacing."""
    if not films:
        raise CalcMapError("no mask of this patient was found, and only the masks tell the pixel spacing")
    return ("Lumisys", 0.05) if all(side % 8 == 0 for film in films for side in film) else ("Howtek or DBA", 0.0435)


def _case(view: CbisView, crop: Array | str, films: frozenset[tuple[int, int]]) -> NewCase:
    if isinstance(crop, str):
        raise CalcMapError(crop)
    scanner, pixel_mm = scanner_of(films)
    image = from_array(crop, view.case_id, Spacing(pixel_mm, pixel_mm, "inferred from the size of the films"))
    labels = replace(view.labels, notes=(("scanner", scanner),))
    return prepare_case(image, mark_region(image, image.bounds), labels, view.case_id, view.patient_id, view.lesion_id)
