"""ImageJ's .roi and RoiSet.zip."""

import zipfile
from collections import defaultdict
from pathlib import Path

import numpy as np
from roifile import ROI_TYPE, ImagejRoi

from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.geometry import Point
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.marks.formats.drawing import LARGEST_SPOT_MM, Drawing, MarksFormat, assemble, ellipse_in

_MAX_UNPACKED = 50 * 2**20
_LINES = (ROI_TYPE.LINE, ROI_TYPE.POLYLINE, ROI_TYPE.FREELINE, ROI_TYPE.ANGLE)


def read_imagej(path: Path, image: Mammogram) -> Drawing:
    outlines: dict[int | None, list[Array]] = defaultdict(list)
    points: dict[int | None, list[Point]] = defaultdict(list)
    for roi in map(ImagejRoi.frombytes, _contents(path)):
        position = roi.position or roi.z_position or roi.t_position
        frame = position - 1 if position else None
        if roi.roitype == ROI_TYPE.POINT:
            points[frame] += [(x, y) for x, y in np.asarray(roi.coordinates()).tolist()]
        elif roi.roitype not in _LINES:
            for outline in _outlines(roi):
                if np.ptp(outline, axis=0).max() * image.known_spacing().x > LARGEST_SPOT_MM:
                    outlines[frame].append(outline)
                else:  # drawn round one calcification
                    points[frame].append(tuple(outline.mean(axis=0)))
    frames = dict.fromkeys([*outlines, *points])
    return Drawing(tuple(cluster for frame in frames for cluster in assemble(outlines[frame], points[frame], frame)))


def _is_zip(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def _contents(path: Path) -> list[bytes]:
    if not _is_zip(path):
        return [path.read_bytes()]
    with zipfile.ZipFile(path) as archive:
        members = [
            m for m in archive.infolist() if m.filename.lower().endswith(".roi") and "__MACOSX" not in m.filename
        ]
        if sum(member.file_size for member in members) > _MAX_UNPACKED:
            raise CalcMapError(f"it unpacks to more than {_MAX_UNPACKED // 2**20} MB")
        return [archive.read(member) for member in members]


def _outlines(roi: ImagejRoi) -> list[Array]:
    """ImageJ draws areas along the edges of pixels, half a pixel from their centres."""
    if roi.roitype == ROI_TYPE.OVAL:
        return [ellipse_in(roi.left - 0.5, roi.top - 0.5, roi.right - 0.5, roi.bottom - 0.5)]
    return [np.asarray(outline, float) - 0.5 for outline in roi.coordinates(multi=True) if len(outline) > 2]


FORMAT = MarksFormat("ImageJ ROI", ("*.roi", "RoiSet*.zip"), read_imagej, _is_zip)
