"""Opening a DICOM file without reading its pixels."""

import io
import warnings
from contextlib import suppress
from functools import partial
from typing import Any

import pydicom
from pydicom import Dataset, uid

from calcmap.core.errors import CalcMapError, blaming
from calcmap.core.imaging.dicom import facts
from calcmap.core.imaging.dicom.attributes import number, text
from calcmap.core.imaging.dicom.pixels import check_supported, decode_frame, decode_rough
from calcmap.core.imaging.dicom.presentation import is_for_processing
from calcmap.core.imaging.dicom.subject import other_subject
from calcmap.core.imaging.dicom.tags import list_tags
from calcmap.core.imaging.mammogram import Frame, Frames, Mammogram
from calcmap.core.imaging.source import Source

# Sloppy headers are the rule, and pydicom's warnings about them quote patient details.
warnings.filterwarnings("ignore", module="pydicom")

_PIXEL_DATA_TAGS = (b"\xe0\x7f\x10\x00", b"\x7f\xe0\x00\x10")


def read_header(source: Source) -> tuple[Dataset, int | None]:
    """All that comes before the pixels, and where in the file they start, if it has any."""
    file: Any
    with source.open("rb") as file:
        header = pydicom.dcmread(file, stop_before_pixels=True, force=True)
        implicit, little_endian = header.original_encoding
        if not text(header.file_meta, "TransferSyntaxUID"):
            explicit = uid.ExplicitVRLittleEndian if little_endian else uid.ExplicitVRBigEndian
            header.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian if implicit else explicit
        if _is_deflated(header):
            return header, 0 if "Rows" in header else None
        element = file.read(8)
        if element[:4] not in _PIXEL_DATA_TAGS:
            return header, None
        return header, file.tell() + (4 if element[4:6] in (b"OB", b"OW", b"UN") else 0)


def _is_deflated(header: Dataset) -> bool:
    return bool(header.file_meta.TransferSyntaxUID == uid.DeflatedExplicitVRLittleEndian)


def open_dicom(source: Source) -> Mammogram:
    header, start = read_header(source)
    if start is None:
        raise CalcMapError("the DICOM file holds no image: it has no pixel data, or is truncated")
    check_supported(header.file_meta.TransferSyntaxUID)
    return Mammogram(
        name=str(source),
        rows=int(number(header, "Rows", 0)),
        columns=int(number(header, "Columns", 0)),
        frames=Frames(partial(_read_frame, source, header, start), int(number(header, "NumberOfFrames", 1)) or 1),
        spacing=facts.spacing(header),
        side=facts.side(header),
        view=facts.view(header),
        modifiers=facts.modifiers(header),
        orientation=facts.orientation(header),
        acquisition=facts.acquisition(header),
        for_processing=is_for_processing(header),
        visit=facts.visit(header),
        read_rough=partial(_read_rough, source, header, start),
        read_tags=lambda: list_tags(header.file_meta) + list_tags(header),
        other_subject=other_subject(header),
        states_text=text(header, "BurnedInAnnotation").upper().startswith("Y"),
        is_capture=facts.is_capture(header),
    )


def _read_rough(source: Source, header: Dataset, start: int, step: int) -> Frame | None:
    # Whatever goes wrong here, the full decoding then succeeds or names it.
    with suppress(Exception), source.open("rb") as file:
        file.seek(start)
        return decode_rough(file, header, step)
    return None


def _read_frame(source: Source, header: Dataset, start: int, index: int) -> Frame:
    file: Any
    with blaming(source, "the pixel data is truncated or damaged"), source.open("rb") as file:
        if _is_deflated(header):
            return decode_frame(io.BytesIO(pydicom.dcmread(file, force=True).PixelData), header, index)
        file.seek(start)
        return decode_frame(file, header, index)
