"""DICOM Mammography CAD Structured Reports (PS3.16 TID 4000)."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.marks.formats.drawing import Drawing, MarksFormat, assemble

if TYPE_CHECKING:
    from pydicom import Dataset

# SNOMED CT, the older SNOMED RT, and the retired DICOM code.
_CLUSTER = ("129769006", "F-01775", "111105")
_CALCIFICATION = ("129770007", "F-01776", "111104")
_CENTRE, _OUTLINE = "111010", "111041"
_RENDERING_INTENT, _NOT_FOR_PRESENTATION = "111056", "111152"
_CLUSTER_RADIUS_MM = 5.0  # searched round a cluster that has only a centre


def read_cad_report(path: Path, image: Mammogram) -> Drawing:
    from calcmap.core.imaging.dicom import read_header  # pydicom is slow to import

    report = read_header(path)[0]
    findings = [
        item for item in _descendants(report) if _code(item, "ConceptCodeSequence") in _CLUSTER + _CALCIFICATION
    ]
    own = [item for item in findings if image.visit.image_uid in _image_uids(item, report)]
    if findings and not own:
        raise CalcMapError(f"its findings belong to other images than {Path(image.name).name}")
    spacing, outlines, points = image.known_spacing(), [], []
    for finding in filter(_is_for_presentation, own):
        centre, outline = (_graphic(finding, concept) for concept in (_CENTRE, _OUTLINE))
        if _code(finding, "ConceptCodeSequence") in _CALCIFICATION:
            points += [tuple(shape.mean(axis=0)) for shape in (centre, outline) if len(shape)][:1]
        elif len(outline) > 2:
            outlines.append(outline)
        elif len(centre):
            radii = np.diag([_CLUSTER_RADIUS_MM / spacing.x, _CLUSTER_RADIUS_MM / spacing.y])
            outlines.append(np.clip(_ellipse(centre[0], *radii), 0, (image.columns - 1, image.rows - 1)))
    return Drawing(tuple(assemble(outlines, points, apart=spacing)))


def _children(item: "Dataset") -> list["Dataset"]:
    return list(item.get("ContentSequence") or [])


def _descendants(item: "Dataset") -> Iterator["Dataset"]:
    for child in _children(item):
        yield child
        yield from _descendants(child)


def _code(item: "Dataset", sequence: str = "ConceptNameCodeSequence") -> str:
    return next((str(code.get("CodeValue", "")) for code in item.get(sequence) or []), "")


def _is_for_presentation(finding: "Dataset") -> bool:
    intents = (_code(child, "ConceptCodeSequence") for child in _children(finding) if _code(child) == _RENDERING_INTENT)
    return _NOT_FOR_PRESENTATION not in intents


def _image_uids(finding: "Dataset", report: "Dataset") -> Iterator[str]:
    """Coordinates name their image, or point to it by its place in the report's image library."""
    for coordinates in _children(finding):
        for source in _children(coordinates) if coordinates.get("ValueType") == "SCOORD" else []:
            if "ReferencedContentItemIdentifier" in source:
                place, source = np.atleast_1d(source.ReferencedContentItemIdentifier), report
                for number in place[1:]:
                    source = _children(source)[number - 1]
            yield from (str(image.ReferencedSOPInstanceUID) for image in source.get("ReferencedSOPSequence") or [])


def _graphic(finding: "Dataset", concept: str) -> Array:
    for child in _children(finding):
        if _code(child) == concept and "GraphicData" in child:
            # SCOORD counts from a pixel's corner, and CalcMap from its centre.
            points: Array = np.array(child.GraphicData, float).reshape(-1, 2) - 0.5
            if child.GraphicType == "CIRCLE":
                return _ellipse(points[0], *np.eye(2) * np.linalg.norm(points[1] - points[0]))
            if child.GraphicType == "ELLIPSE":
                return _ellipse(points.mean(axis=0), (points[1] - points[0]) / 2, (points[3] - points[2]) / 2)
            return points
    return np.zeros((0, 2))


def _ellipse(centre: Array, first_axis: Array, second_axis: Array) -> Array:
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)[:, None]
    return np.asarray(centre + np.cos(angles) * first_axis + np.sin(angles) * second_axis)


def _is_report(path: Path) -> bool:
    from calcmap.core.imaging.dicom import read_header

    return "ContentSequence" in read_header(path)[0]


FORMAT = MarksFormat("DICOM CAD SR", (), read_cad_report, _is_report)
