"""A cases table: each row as an image with a marked cluster and its labels."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path

from calcmap.core.detection.imported import load_clusters
from calcmap.core.detection.regions import mark_region
from calcmap.core.errors import CalcMapError
from calcmap.core.files.tables import Row, Table, column_key, read_table
from calcmap.core.imaging.breast import breast_mask
from calcmap.core.imaging.formats import open_image
from calcmap.core.imaging.geometry import Box, Spacing
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.imaging.patch import check_size
from calcmap.core.lexicon import CODED_COLUMNS, spelled_out
from calcmap.core.library.case import CaseRecord, NewCase
from calcmap.core.library.case_file import CaseFile
from calcmap.core.library.crop import crop_of
from calcmap.core.library.labels import LABEL_COLUMNS, MAX_TEXT, Labels
from calcmap.core.marks.model import Cluster, Region

_LONGER_THAN_ANY_CROP_MM = 200
_CORNERS = ("x0", "y0", "x1", "y1")
COLUMNS = (
    *("image", "case_id", "patient_id", "lesion_id", "spacing_x_mm", "spacing_y_mm"),
    *(*_CORNERS, "frame", "marks", "cluster", *LABEL_COLUMNS),
)
# Headings that can mean only one thing. Missing the patient's column would let a case retrieve its own patient.
_OTHER_HEADINGS = {
    **{column.replace("_", ""): column for column in COLUMNS},
    "patient": "patient_id",
    "lesion": "lesion_id",
    "mrn": "patient_id",
    **dict(zip(("xmin", "ymin", "xmax", "ymax", "x_min", "y_min", "x_max", "y_max"), 2 * _CORNERS, strict=True)),
    "spacing_mm": "spacing_x_mm",
    **{heading: axis.value for heading, axis in CODED_COLUMNS.items()},
}


def column_for(heading: str) -> str | None:
    return heading if heading in COLUMNS else _OTHER_HEADINGS.get(heading)


@dataclass(frozen=True)
class CasesTable:
    path: Path
    table: Table
    headings: Mapping[str, str]  # the table's heading for each of COLUMNS that it has
    keep: tuple[str, ...] = ()  # other headings to store with each case

    @classmethod
    def read(cls, path: Path, keep: tuple[str, ...] = (), any_header: bool = False) -> "CasesTable":
        """With `any_header` there need be no column called image, as the user is about to match them."""
        table = read_table(path, ["image"], any_header=any_header)
        keep = tuple(map(column_key, keep))
        if missing := [heading for heading in keep if heading not in table.columns]:
            raise CalcMapError(f"{path}: there is no column {missing[0]!r} to keep")
        return cls(path, table, guess_headings(table), keep)

    @property
    def dropped(self) -> tuple[str, ...]:
        return tuple(h for h in self.table.columns if h not in (*self.headings.values(), *self.keep))

    @property
    def rows(self) -> list[Row]:
        """With their cells under CalcMap's names."""
        names = dict(self.headings) | {heading: heading for heading in self.keep}
        return [
            replace(row, cells={name: spelled_out(h, row.cells.get(h, "")) for name, h in names.items()})
            for row in self.table.rows
        ]


def marked_row(row: Row, folder: Path, spacing: Spacing | None = None) -> tuple[Mammogram, Cluster]:
    """Paths are relative to `folder`. `spacing` serves where neither the table nor the file gives one."""
    image, cluster = _located(row, folder, spacing)
    return image, cluster if row.text("marks") else mark_region(image, cluster.region, cluster.frame)


def _located(row: Row, folder: Path, spacing: Spacing | None) -> tuple[Mammogram, Cluster]:
    """A row's box is not yet searched for calcifications."""
    if not row.text("image"):
        raise CalcMapError("image is blank")
    path = _path(folder, row.text("image"))
    with _opening:
        image = _opened(path, path.stat().st_mtime_ns if path.exists() else 0)
    x, y = row.number("spacing_x_mm"), row.number("spacing_y_mm")
    if sides := [side for side in (x, y) if side is not None and image.spacing is None]:
        spacing = Spacing(sides[0], sides[-1], "the cases table")
    elif not (spacing := image.spacing or spacing):
        raise CalcMapError(f"{image.name}: the file has no pixel spacing; fill in spacing_x_mm, or use --spacing")
    image = image.with_spacing(spacing)
    if row.text("marks"):
        return image, _from_marks(row, folder, image)
    frame = row.number("frame")
    if frame is None and image.frames.count > 1:
        raise CalcMapError(f"{image.name}: has {image.frames.count} frames; name one in a column called frame")
    if (box := _box(row)) is None and _is_whole_mammogram(image, int(frame or 0)):
        raise CalcMapError(f"{image.name}: is a whole mammogram, so its row needs a box (x0, y0, x1, y1) or marks")
    box = box or image.bounds
    return image, Cluster(Region.of(box.within(image.bounds) or box), frame=int(frame or 0))


def _is_whole_mammogram(image: Mammogram, frame: int) -> bool:
    spacing = check_size(image)
    large = max(image.columns * spacing.x, image.rows * spacing.y) >= _LONGER_THAN_ANY_CROP_MM
    return large and not breast_mask(image.frame(frame), spacing).all()


def case_of_row(
    row: Row, folder: Path, spacing: Spacing | None = None, keep: tuple[str, ...] = (), library: Path | None = None
) -> NewCase:
    """A case that the `library` holds already is neither searched nor described again."""
    ids = [row.identifier(column) for column in ("case_id", "patient_id", "lesion_id")]
    if len(ids[0]) > MAX_TEXT:
        raise CalcMapError(f"case_id is longer than {MAX_TEXT} characters")
    labels = Labels.parse(row.cells, keep)
    image, cluster = _located(row, folder, spacing)
    record = CaseRecord.of(image, cluster, labels, *ids)
    if library and (stored := CaseFile(library).marks_of(record.case_id, record.fingerprint)):
        by_marks = replace(cluster, terms=(), lesion="") == stored[1]
        by_box = not row.text("marks") and (cluster.region, cluster.frame) == (stored[1].region, stored[1].frame)
        if stored[0] == image.spacing and (by_marks or by_box):
            return NewCase(record, None)
    marked = cluster if row.text("marks") else mark_region(image, cluster.region, cluster.frame)
    return NewCase(record, crop_of(image, marked))


def _path(folder: Path, cell: str) -> Path:
    return folder / cell.replace("\\", "/")


def _from_marks(row: Row, folder: Path, image: Mammogram) -> Cluster:
    clusters, number = load_clusters(_path(folder, row.text("marks")), image), row.number("cluster")
    if number is None and len(clusters) == 1:
        return clusters[0]
    if number not in range(1, len(clusters) + 1):
        raise CalcMapError(
            f"{row.text('marks')} holds {len(clusters)} clusters; choose one, from 1, in a column called cluster"
        )
    return clusters[int(number or 1) - 1]


def guess_headings(table: Table) -> dict[str, str]:
    loosely = {column: heading for heading in table.columns if (column := column_for(heading))}
    return loosely | {heading: heading for heading in table.columns if heading in COLUMNS}


_opening = threading.Lock()


@lru_cache(maxsize=4)
def _opened(path: Path, modified: int) -> Mammogram:
    """Rows of one image usually follow each other, and then share its decoding."""
    return open_image(path)


def _box(row: Row) -> Box | None:
    corners = [value for column in _CORNERS if (value := row.number(column)) is not None]
    if len(corners) not in (0, 4):
        raise CalcMapError("a box needs all of x0, y0, x1 and y1")
    return Box.between(*corners) if corners else None
