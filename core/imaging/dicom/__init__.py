"""DICOM images, read tolerantly: a sloppy header loses the faulty fact, not the picture."""

from calcmap.core.imaging.dicom.file import open_dicom, read_header

__all__ = ["open_dicom", "read_header"]
