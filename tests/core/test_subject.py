import numpy as np
import pytest
from PIL import Image
from pydicom import uid
from skimage import data

from calcmap.core.api import open_image
from support.images import code, save_dicom, speckled

CT = {"Modality": "CT", "SOPClassUID": uid.CTImageStorage}


@pytest.mark.parametrize(
    ("header", "subject"),
    [
        ({"Modality": "DX", "BodyPartExamined": "CHEST"}, "the chest"),
        ({"Modality": "CR", "BodyPartExamined": "LSPINE"}, "the spine"),
        ({"Modality": "DX", "AnatomicRegionSequence": [code("72696002", "SCT", "Knee")]}, "the knee"),
        (CT, "a CT scan"),
        (CT | {"SeriesDescription": "Computed tomography"}, "a CT scan"),
        ({"Modality": "MR", "BodyPartExamined": "BREAST"}, "an MRI scan"),
        ({"Modality": None, "SOPClassUID": uid.UltrasoundImageStorage}, "an ultrasound scan"),
        (CT | {"SeriesDescription": "L CC Breast Tomosynthesis Image"}, ""),
        (CT | {"Modality": "MG"}, ""),
        ({"Modality": "RG", "BodyPartExamined": "SEIN"}, ""),
        ({"Modality": "OT", "SOPClassUID": uid.SecondaryCaptureImageStorage}, ""),
        ({"Modality": None, "BodyPartExamined": "Left Breast"}, ""),
    ],
)
def test_a_header_that_names_something_else(tmp_path, header, subject):
    image = open_image(save_dicom(tmp_path / "image", np.ones((8, 8), np.uint16), **header))
    assert image.not_a_mammogram == (subject and f"its header says that it shows {subject}")


def test_a_photograph_is_in_colour_but_a_tinted_or_annotated_mammogram_is_not(tmp_path):
    grey = np.dstack([np.interp(speckled(), (1350, 1700), (0, 255))] * 3)
    annotated = grey.copy()
    annotated[:60] = 255, 200, 0
    for pixels, reason in ((data.astronaut(), "it is a colour picture"), (grey * (0.7, 0.85, 1), ""), (annotated, "")):
        Image.fromarray(pixels.astype(np.uint8)).save(tmp_path / "image.jpg")
        assert open_image(tmp_path / "image.jpg").not_a_mammogram == reason
