"""Opening one image, by its content and never by its extension."""

import zipfile
from os import PathLike
from pathlib import Path

from calcmap.core.errors import CalcMapError, blaming
from calcmap.core.imaging.geometry import Spacing
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.imaging.raster import open_raster, raster_format
from calcmap.core.imaging.source import Source

# Without its preamble, a DICOM file starts with the file meta group or group 0008, in either byte order.
_FIRST_GROUPS = (b"\x02\x00", b"\x08\x00", b"\x00\x08")


class NotAnImageError(CalcMapError):
    """The file is of some other kind, which is no fault when it is merely found in a folder."""


def open_image(path: str | PathLike[str] | Source, spacing: Spacing | float | None = None) -> Mammogram:
    """Read an image's header; its pixels are decoded on first use. `spacing` overrides the file's own."""
    source = path if isinstance(path, zipfile.Path) else Path(path)
    if isinstance(spacing, int | float):
        spacing = Spacing(spacing, spacing)
    with blaming(source, "cannot be read"), source.open("rb") as file:
        start = file.read(132)
    if start[128:] == b"DICM" or start.startswith(_FIRST_GROUPS):
        from calcmap.core.imaging.dicom import open_dicom  # pydicom is slow to import

        with blaming(source, "the file is truncated or damaged"):  # pydicom parses a value when it is first used
            return open_dicom(source).with_spacing(spacing)
    if kind := raster_format(start):
        return open_raster(source, kind).with_spacing(spacing)
    cause = "not a DICOM, PNG, TIFF, JPEG or PGM image" if start else "the file is empty"
    raise NotAnImageError(f"{source}: {cause}")
