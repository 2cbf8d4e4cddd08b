"""Whether a header says that the image is something other than an X-ray of a breast."""

import re

from pydicom import Dataset, uid

from calcmap.core.imaging.dicom.attributes import frame_group, text, values

# By modality: the words for it, and a part of the names of its SOP classes.
_OTHER_MODALITIES = {
    "CT": ("a CT scan", "CT Image"),
    "MR": ("an MRI scan", "MR Image"),
    "US": ("an ultrasound scan", "Ultrasound"),
    "PT": ("a PET scan", "Positron Emission"),
    "NM": ("a nuclear medicine scan", "Nuclear Medicine"),
    "OPT": ("a scan of the eye", "Ophthalmic Tomography"),
    "OP": ("a photograph of the eye", "Ophthalmic Photography"),
    "XA": ("an angiogram", "X-Ray Angiographic"),
    "RF": ("a fluoroscopy", "X-Ray Radiofluoroscopic"),
    "IO": ("teeth", "Digital Intra-Oral"),
    "ES": ("an endoscopy", "VL Endoscopic"),
    "SM": ("a microscope’s slide", "VL Whole Slide"),
}
# Body Part Examined is often in the local language, or holds a placeholder, so only a known other part counts.
_OTHER_PARTS = re.compile(
    r"\b(?:[CTL]|SS)?(CHEST|THORAX|LUNG|HEART|RIB|STERNUM|ABDOMEN|LIVER|KIDNEY|COLON|BLADDER|PROSTATE|PELVIS|HIP|SPINE"
    r"|COCCYX|HEAD|SKULL|BRAIN|JAW|NECK|THYROID|SHOULDER|CLAVICLE|SCAPULA|ARM|HUMERUS|FOREARM|ELBOW|WRIST|HAND|FINGER"
    r"|THUMB|LEG|THIGH|FEMUR|KNEE|TIBIA|ANKLE|FOOT|TOE|EXTREMITY)"
)
_BREAST = re.compile("BREAST|MAMM")
_TOMOSYNTHESIS = re.compile(r"TOMOSYNTH|\bTOMO(?![A-Z])|\bDBT\b")


def other_subject(dataset: Dataset) -> str:
    """Such as "the chest" or "an MRI scan"; empty for a mammogram, however little its header says."""
    modality, sop_class = text(dataset, "Modality").upper(), uid.UID(text(dataset, "SOPClassUID")).name
    regions = values(frame_group(dataset, "FrameAnatomySequence", 0), "AnatomicRegionSequence")
    part = " ".join([text(dataset, "BodyPartExamined"), *(text(region, "CodeMeaning") for region in regions)]).upper()
    if (other := _OTHER_PARTS.search(part)) and not _BREAST.search(part):
        return f"the {other[1].lower()}"
    # Some makers send tomosynthesis as one CT object for each slice.
    described = " ".join(text(dataset, keyword) for keyword in ("ImageType", "SeriesDescription", "ProtocolName"))
    if modality == "MG" or (modality in ("CT", "") and _TOMOSYNTHESIS.search(described.upper())):
        return ""
    by_class = (words for words, name in _OTHER_MODALITIES.values() if name in sop_class)
    return _OTHER_MODALITIES[modality][0] if modality in _OTHER_MODALITIES else next(by_class, "")
