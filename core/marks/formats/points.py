"""A table of points, as Excel, ImageJ's Results window or CalcMap saves it."""

from pathlib import Path, PureWindowsPath

import numpy as np

from calcmap.core.errors import CalcMapError, accessing
from calcmap.core.files.tables import Row, read_table
from calcmap.core.imaging.geometry import Point
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.marks.formats.drawing import Drawing, DrawnCluster, MarksFormat

_COLUMN_PAIRS = (("x", "y"), ("xm", "ym"), ("x_px", "y_px"), ("x_pixels", "y_pixels"), ("column", "row"))


def read_points(path: Path, image: Mammogram) -> Drawing:
    table = read_table(path, *_COLUMN_PAIRS)
    rows = [row for row in table.rows if _is_of(row, image)]
    if table.rows and not rows:
        raise CalcMapError(f"these points belong to another image than {Path(image.name).name}")
    clusters: dict[tuple[str, str, int | None], list[Point]] = {}
    for row in rows:
        with accessing(row.where, "cannot be read"):
            columns = next((pair for pair in _COLUMN_PAIRS if set(pair) <= set(row.cells)), _COLUMN_PAIRS[0])
            x, y = (_coordinate(row, column) for column in columns)
            frame, slice_ = row.number("frame"), row.number("slice")  # ImageJ counts its slices from 1
            frame = frame if slice_ is None else slice_ - 1
            cluster = row.sheet, row.text("cluster"), None if frame is None else int(frame)
            clusters.setdefault(cluster, []).append((x, y))
    return Drawing(tuple(DrawnCluster(None, np.array(points), frame) for (*_, frame), points in clusters.items()))


def _coordinate(row: Row, column: str) -> float:
    if (value := row.number(column)) is None:
        raise CalcMapError(f"{column} is blank")
    return value


def _is_of(row: Row, image: Mammogram) -> bool:
    fingerprint, named = row.cells.get("fingerprint", "").lower(), row.cells.get("image", "")
    if fingerprint:
        return fingerprint == f"id:{image.fingerprint}"
    name = Path(image.name.casefold())
    return not named or name.stem in (PureWindowsPath(named.casefold()).stem, named.casefold())


# ImageJ's .xls is text.
FORMAT = MarksFormat("Table of points", ("*.csv", "*.tsv", "*.txt", "*.xls", "*.xlsx"), read_points)
