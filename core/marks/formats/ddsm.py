"""DDSM's OVERLAY files: outlines as chain codes, on a film whose size is in the case's .ics file."""

import re
from pathlib import Path

import numpy as np

from calcmap.core.errors import CalcMapError
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.marks.formats.drawing import Drawing, MarksFormat, assemble

# Code 0 steps up, and the codes go round clockwise.
_STEPS = np.array([(0, -1), (1, -1), (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1)])
_FILM_NAME = re.compile(r"([A-D]_\d{4}_\d)\.((LEFT|RIGHT)_(CC|MLO))", re.IGNORECASE)


def read_overlay(path: Path, image: Mammogram) -> Drawing:
    film, opened = _FILM_NAME.search(path.name), _FILM_NAME.search(Path(image.name).name)
    if film and (
        (opened and opened[0].upper() != film[0].upper())
        or image.side not in (None, film[3][0].upper())
        or image.view not in (None, film[4].upper())
    ):
        raise CalcMapError(f"these marks belong to the film {film[0]}, not to {Path(image.name).name}")
    lesions = re.split(r"\bABNORMALITY\b", path.read_text(encoding="utf-8-sig").upper())[1:]
    wanted = [lesion for lesion in lesions if "CALCIFICATION" in lesion or "MASS" not in lesion]
    if lesions and not wanted:
        raise CalcMapError("outlines only masses, and no calcifications")
    outlines = []
    for lesion in wanted:
        if not (chain := re.search(r"BOUNDARY\s+(\d+)\s+(\d+)([\s0-7]+)#", lesion)):
            raise CalcMapError("an outline is missing or cut short")
        steps = _STEPS[np.array(chain[3].split(), int)]
        outlines.append((np.cumsum(steps, axis=0) + (int(chain[1]), int(chain[2]))).astype(float))
    return Drawing(tuple(assemble(outlines, [])), _film_size(path.parent, film[1], film[2]) if film else None)


def _film_size(folder: Path, case: str, view: str) -> tuple[int, int] | None:
    ics = folder / f"{case.replace('_', '-')}.ics"
    text = ics.read_text(encoding="utf-8-sig") if ics.is_file() else ""
    size = re.search(rf"{view}\s+LINES\s+(\d+)\s+PIXELS_PER_LINE\s+(\d+)", text, re.IGNORECASE)
    return (int(size[2]), int(size[1])) if size else None


FORMAT = MarksFormat("DDSM OVERLAY", ("*.OVERLAY",), read_overlay)
