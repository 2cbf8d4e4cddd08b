"""What a header says about the breast, the view and the patient."""

import re
from datetime import date

import numpy as np
from pydicom import Dataset

from calcmap.core.imaging.dicom.attributes import frame_group, number, numbers, text, values
from calcmap.core.imaging.geometry import Spacing
from calcmap.core.imaging.patients import Visit
from calcmap.core.lexicon import Acquisition

# CID 4014, by SNOMED CT code and by the older SNOMED RT code.
_VIEW_CODES = {
    "CC": ("399162004", "R-10242"),
    "MLO": ("399368009", "R-10226"),
    "ML": ("399260004", "R-10224"),
    "LM": ("399352003", "R-10228"),
    "LMO": ("399099002", "R-10230"),
    "FB": ("399196006", "R-10244"),
    "SIO": ("399188001", "R-102D0"),
    "ISO": ("441555000", "R-40AAA"),
    "XCC": ("399265009", "R-102CF"),
    "XCCL": ("399192008", "R-1024A", "Y-X1770"),
    "XCCM": ("399101009", "R-1024B", "Y-X1771"),
}
# CID 4015.
_MODIFIER_CODES = {
    "magnification": ("399163009", "R-102D6"),
    "spot compression": ("399055006", "R-102D7"),
    "implant displaced": ("399209000", "R-102D5"),
}
_TOMOSYNTHESIS_CLASS = "1.2.840.10008.5.1.4.1.1.13.1.3"
_CAPTURE_CLASSES = "1.2.840.10008.5.1.4.1.1.7"
# A contact view is magnified by up to about 1.1; magnification stands start at 1.5.
_MAGNIFIED_FROM = 1.3
# CBIS-DDSM's PatientID names the image, with the patient inside it.
_CBIS_IMAGE_ID = re.compile(r"(?:(?:Calc|Mass)-(?:Test|Training)_)?(P_\d+)_(LEFT|RIGHT)_(CC|MLO)(?:_\d+)?(?:\.dcm)?")


def spacing(dataset: Dataset) -> Spacing | None:
    def pair(holder: Dataset, keyword: str) -> tuple[float, float] | None:
        sides = numbers(holder, keyword)
        return (sides[-1], sides[0]) if sides and min(sides) > 0 else None  # rows come first in the file

    properties = frame_group(dataset, "FramePixelDataPropertiesSequence", 0)
    calibrated = pair(frame_group(dataset, "PixelMeasuresSequence", 0), "PixelSpacing")
    detector = pair(dataset, "ImagerPixelSpacing") or pair(properties, "ImagerPixelSpacing")
    if calibrated and not (detector and np.allclose(calibrated, detector, rtol=1e-4, atol=0)):
        return Spacing(*calibrated, "Pixel Spacing")
    if detector:
        factor = _magnification(dataset)
        if factor == 1:
            return Spacing(*detector, "at the detector")
        return Spacing(detector[0] / factor, detector[1] / factor, f"detector ÷ magnification {factor:g}")
    scanned = pair(dataset, "NominalScannedPixelSpacing")
    return Spacing(*scanned, "on the scanned film") if scanned else None


def _magnification(dataset: Dataset) -> float:
    factor = number(dataset, "EstimatedRadiographicMagnificationFactor", 1)
    return factor if factor > 0 else 1


def side(dataset: Dataset) -> str | None:
    cbis = _CBIS_IMAGE_ID.fullmatch(text(dataset, "PatientID"))
    stated = (
        text(dataset, "ImageLaterality"),
        text(frame_group(dataset, "FrameAnatomySequence", 0), "FrameLaterality"),
        text(dataset, "Laterality"),
        cbis[2] if cbis else "",
    )
    return next((word[0] for word in map(str.upper, stated) if word in ("L", "R", "LEFT", "RIGHT")), None)


def view(dataset: Dataset) -> str | None:
    for item in values(dataset, "ViewCodeSequence"):
        for name, codes in _VIEW_CODES.items():
            if text(item, "CodeValue") in codes:
                return name
    # Some writers put the view where the orientation belongs.
    stated = (text(dataset, keyword).upper() for keyword in ("ViewPosition", "PatientOrientation"))
    return next((name for name in stated if name in _VIEW_CODES), None)


def modifiers(dataset: Dataset) -> tuple[str, ...]:
    stated = {
        text(modifier, "CodeValue")
        for item in values(dataset, "ViewCodeSequence")
        for modifier in values(item, "ViewModifierCodeSequence")
    }
    return tuple(name for name, codes in _MODIFIER_CODES.items() if stated.intersection(codes))


def orientation(dataset: Dataset) -> tuple[str, str] | None:
    letters = [str(direction).upper() for direction in values(dataset, "PatientOrientation")]
    if len(letters) == 2 and all(re.fullmatch("[APLRHF]{1,3}", direction) for direction in letters):
        return letters[0], letters[1]
    cosines = numbers(frame_group(dataset, "PlaneOrientationSequence", 0), "ImageOrientationPatient")
    return (_letters(cosines[:3]), _letters(cosines[3:])) if len(cosines) == 6 else None


def _letters(cosines: list[float]) -> str:
    """A direction in Patient Orientation's letters, the strongest first."""
    axes = sorted(zip(cosines, ("RL", "AP", "FH"), strict=True), key=lambda axis: -abs(axis[0]))
    return "".join(ends[cosine > 0] for cosine, ends in axes if abs(cosine) > 0.2)


def acquisition(dataset: Dataset) -> Acquisition | None:
    image_type = text(dataset, "ImageType").upper()
    if "GENERATED_2D" in image_type:
        return Acquisition.SYNTHETIC
    if text(dataset, "SOPClassUID") == _TOMOSYNTHESIS_CLASS or "TOMOSYNTHESIS" in image_type:
        return Acquisition.TOMOSYNTHESIS
    if "magnification" in modifiers(dataset) or _magnification(dataset) >= _MAGNIFIED_FROM:
        return Acquisition.MAGNIFICATION
    if (
        text(dataset, "ConversionType") == "DF"
        or text(dataset, "DetectorType") == "FILM"
        or _CBIS_IMAGE_ID.fullmatch(text(dataset, "PatientID"))
    ):
        return Acquisition.FILM
    if text(dataset, "DetectorType") or text(dataset, "SOPClassUID").startswith("1.2.840.10008.5.1.4.1.1.1.2"):
        return Acquisition.DIGITAL
    return None


def is_capture(dataset: Dataset) -> bool:
    return text(dataset, "SOPClassUID").startswith(_CAPTURE_CLASSES) or "SCREEN" in text(dataset, "ImageType").upper()


def patient_of(stated_id: str) -> str:
    cbis = _CBIS_IMAGE_ID.fullmatch(stated_id)
    return cbis[1] if cbis else stated_id


def visit(dataset: Dataset) -> Visit:
    stated_id, image_uid = text(dataset, "PatientID"), text(dataset, "SOPInstanceUID")
    if (patient := patient_of(stated_id)) != stated_id:
        return Visit(patient, image_uid=image_uid)  # its date and study are the conversion's
    try:
        day = date.fromisoformat(text(dataset, "StudyDate").replace(".", ""))
    except ValueError:
        day = None
    name = " ".join(text(dataset, "PatientName").replace("^", " ").split())
    return Visit(patient, name, text(dataset, "StudyInstanceUID"), image_uid, day)
