"""A case on its way into a library, and as it comes out."""

from dataclasses import dataclass, replace

from calcmap.core.features.description import Description, describe
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.library.crop import Crop, crop_of
from calcmap.core.library.labels import Labels
from calcmap.core.marks.model import Cluster

UNNAMED = "\0unnamed "  # starts the stand-in id of a patient whom nothing names


@dataclass(frozen=True, eq=False)
class NewCase:
    """The patient and lesion ids are as the user gave them. A library stores only their keyed hashes."""

    case_id: str
    patient_id: str
    lesion_id: str
    labels: Labels
    crop: Crop
    description: Description
    header_id: str  # the patient's id in the image's header, which a table may have replaced by a code


def prepare_case(
    image: Mammogram,
    cluster: Cluster,
    labels: Labels,
    case_id: str = "",
    patient_id: str = "",
    lesion_id: str = "",
) -> NewCase:
    """Crop and describe a marked cluster. What the labels leave blank is taken from the image's header."""
    crop, box = crop_of(image, cluster), cluster.region.box
    # A file's name may hold a patient's name, so it is never the id.
    case_id = case_id or f"case-{image.fingerprint[:8]}-{cluster.frame}-{box.x0}-{box.y0}-{box.width}x{box.height}"
    patient_id = patient_id or image.visit.patient_id or f"{UNNAMED}{lesion_id or crop.fingerprint}"
    labels = replace(
        labels,
        side=labels.side or image.side or "",
        view=labels.view or image.view or "",
        acquisition=labels.acquisition or image.acquisition,
    )
    description = describe(crop.patch, crop.cluster)
    return NewCase(
        case_id, patient_id, lesion_id or f"case:{case_id}", labels, crop, description, image.visit.patient_id
    )


@dataclass(frozen=True, eq=False)
class Case:
    """One view of a lesion, as a library lists it. Its pixels are fetched apart."""

    id: int
    case_id: str
    labels: Labels
    count: int  # of calcifications
    size_mm: tuple[float, float]
    thumbnail: bytes  # a JPEG of the cluster's box
    edited: bool
    simulated: bool
