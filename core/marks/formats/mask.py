"""A mask image: small spots are calcifications, and larger areas are searched for theirs."""

from pathlib import Path

import numpy as np

from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.formats import open_image
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.imaging.raster import raster_format
from calcmap.core.marks.formats.drawing import LARGEST_SPOT_MM, Drawing, MarksFormat, assemble
from calcmap.core.opencv.morphology import Vertices, contours


def read_mask(path: Path, image: Mammogram) -> Drawing:
    mask = open_image(path)
    values = mask.frame().pixels
    counts = np.bincount(values.ravel())
    background = int(counts.argmax())
    distance = np.maximum(values, background) - np.minimum(values, background)  # unsigned, so never below zero
    # A JPEG smears a mask's edges; a mask of labels has a few values, each of them marked.
    smeared = np.count_nonzero(counts) > 16
    if smeared and np.mean((distance > 0.1 * distance.max()) & (distance < 0.9 * distance.max())) > 0.02:
        raise CalcMapError("this is a picture with many greys, not a mask")
    marked = distance > distance.max() // (2 if smeared else 16)
    pixel_mm = image.known_spacing().x * image.columns / mask.columns
    outlines, points = [], []
    for contour in sorted(contours(marked, Vertices.ALL), key=len, reverse=True):
        if np.ptp(contour, axis=0).max() * pixel_mm > LARGEST_SPOT_MM:
            outlines.append(contour.astype(float))
        else:
            points.append(tuple(contour.mean(axis=0)))
    return Drawing(tuple(assemble(outlines, points)), (mask.columns, mask.rows))


def _is_image(path: Path) -> bool:
    with path.open("rb") as file:
        if raster_format(file.read(8)):
            return True
    from calcmap.core.imaging.dicom import read_header  # pydicom is slow to import

    return read_header(path)[1] is not None


FORMAT = MarksFormat("Mask image", (), read_mask, _is_image)
