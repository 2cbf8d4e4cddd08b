"""The formats of other programs' marks. Each is one module and one line here; dialogs and messages follow from it."""

from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from calcmap.core.errors import CalcMapError, blaming
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.marks.formats import cad_report, ddsm, imagej, mask, osirix, points
from calcmap.core.marks.formats.drawing import Drawing, MarksFormat
from calcmap.core.marks.model import MAX_CALCIFICATIONS, MAX_CLUSTERS

# A file whose name tells nothing is offered to each in turn.
FORMATS: list[MarksFormat] = [
    points.FORMAT,
    imagej.FORMAT,
    osirix.FORMAT,
    ddsm.FORMAT,
    mask.FORMAT,
    cad_report.FORMAT,
]


def patterns_by_format() -> dict[str, tuple[str, ...]]:
    """By the format's name. CalcMap's own comes first; it holds whole clusters, and so needs no `Drawing`."""
    return {"CalcMap JSON": ("*.json",)} | {each.name: each.patterns for each in FORMATS}


def is_named_as_marks(path: Path) -> bool:
    return any(_matches(path, patterns) for patterns in patterns_by_format().values())


def read_drawing(path: Path, image: Mammogram) -> Drawing:
    """What the file marks on this image. A file that says that it belongs to another image is refused."""
    with blaming(path, "cannot be read as marks"):
        drawing = _format_of(path).read(path, image)
    if not (clusters := drawing.clusters):
        raise CalcMapError(f"{path}: the file marks no calcification or cluster")
    if sum(len(cluster.points) for cluster in clusters) > MAX_CALCIFICATIONS or len(clusters) > MAX_CLUSTERS:
        raise CalcMapError(f"{path}: holds more than {MAX_CALCIFICATIONS:,} points or {MAX_CLUSTERS} clusters")
    if not all(np.isfinite(cluster.coordinates).all() for cluster in clusters):
        raise CalcMapError(f"{path}: some of its positions are not numbers")
    return drawing


def _format_of(path: Path) -> MarksFormat:
    by_name = next((each for each in FORMATS if _matches(path, each.patterns)), None)
    if found := by_name or next((each for each in FORMATS if each.is_in(path)), None):
        return found
    raise CalcMapError(f"not marks that CalcMap reads: {', '.join(patterns_by_format())}")


def _matches(path: Path, patterns: tuple[str, ...]) -> bool:
    return any(fnmatchcase(path.name.lower(), pattern.lower()) for pattern in patterns)
