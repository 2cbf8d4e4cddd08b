"""OsiriX's exported ROIs, in which INbreast is marked."""

import plistlib
import re
from pathlib import Path

import numpy as np

from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.marks.formats.drawing import Drawing, DrawnCluster, MarksFormat, assemble

_OTHER_FINDINGS = re.compile("mass|distor|as+ym|assim|spicul|espicul", re.IGNORECASE)


def read_osirix(path: Path, image: Mammogram) -> Drawing:
    # INbreast names both the image and its marks by one number.
    own, other = (re.match(r"\d{8}(?!\d)", name) for name in (path.name, Path(image.name).name))
    if own and other and own[0] != other[0]:
        raise CalcMapError(f"these marks belong to image {own[0]}, not to {other[0]}")
    clusters: list[DrawnCluster] = []
    for marked in plistlib.loads(path.read_bytes(), fmt=plistlib.FMT_XML)["Images"]:
        outlines, points = [], []
        for roi in marked["ROIs"]:
            name = str(roi.get("Name", ""))
            vertices = np.array([point.strip("() ").split(",") for point in roi["Point_px"]], float)
            if not len(vertices) or _OTHER_FINDINGS.search(name):
                continue
            if len(vertices) < 3 or name.lower().startswith("calcification"):
                points.append(tuple(vertices.mean(axis=0)))
            else:
                outlines.append(vertices)
        clusters += assemble(outlines, points, int(marked.get("ImageIndex", 0)), apart=image.known_spacing())
    return Drawing(tuple(clusters))


FORMAT = MarksFormat("OsiriX XML", ("*.xml",), read_osirix)
