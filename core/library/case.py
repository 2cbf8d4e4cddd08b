"""A case on its way into a library, and as it comes out."""

from dataclasses import dataclass, replace

from calcmap.core.errors import CalcMapError
from calcmap.core.features.comparison import Extent
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.imaging.patients import is_placeholder, patient_of
from calcmap.core.library.crop import Crop, crop_of
from calcmap.core.library.free_text import identifies
from calcmap.core.library.labels import Labels
from calcmap.core.marks.model import Cluster

UNNAMED = "\0unnamed "  # starts the stand-in id of a patient whom nothing names


@dataclass(frozen=True)
class CaseRecord:
    """Whose case it is, and what is known of it. The ids are as given; a library stores only their keyed hashes."""

    case_id: str
    patient_id: str
    lesion_id: str
    header_id: str  # the patient's id in the image's header, which a table may have replaced by a code
    fingerprint: str
    labels: Labels
    collection: str = ""
    draft: bool = False
    left_out: tuple[str, ...] = ()  # the columns from which patient details were taken out

    @classmethod
    def of(
        cls,
        image: Mammogram,
        cluster: Cluster,
        labels: Labels,
        case_id: str = "",
        patient_id: str = "",
        lesion_id: str = "",
    ) -> "CaseRecord":
        """What the labels leave blank is taken from the image's header."""
        if image.not_a_mammogram:
            raise CalcMapError(f"{image.name}: this is no mammogram, as {image.not_a_mammogram}")
        fingerprint, header_id, name = (
            image.origin or image.fingerprint,
            patient_of(image.visit),
            image.visit.patient_name,
        )
        patient_id = "" if is_placeholder(patient_id) else patient_id
        identifying = identifies(case_id, (patient_id, image.visit.patient_id), name)
        # A file's name may hold a patient's name, so it is never the id.
        case_id = case_id if case_id and not identifying else neutral_case_id(image.fingerprint, cluster)
        clean = labels if image.simulated else labels.without_identifiers((patient_id, image.visit.patient_id, name))
        return cls(
            case_id,
            patient_id or header_id or f"{UNNAMED}{lesion_id or fingerprint}",
            lesion_id or f"case:{case_id}",
            header_id,
            fingerprint,
            replace(
                clean,
                side=labels.side or image.side or "",
                view=labels.view or image.view or "",
                acquisition=labels.acquisition or image.acquisition,
            ),
            left_out=("case_id",) * identifying + ("histology or proof",) * (clean != labels),
        )


def neutral_case_id(fingerprint: str, cluster: Cluster) -> str:
    box = cluster.region.box
    return f"case-{fingerprint[:8]}-{cluster.frame}-{box.x0}-{box.y0}-{box.width}x{box.height}"


@dataclass(frozen=True, eq=False)
class NewCase:
    record: CaseRecord
    crop: Crop | None  # None where the library has these pixels and marks already


def prepare_case(
    image: Mammogram, cluster: Cluster, labels: Labels, case_id: str = "", patient_id: str = "", lesion_id: str = ""
) -> NewCase:
    return NewCase(CaseRecord.of(image, cluster, labels, case_id, patient_id, lesion_id), crop_of(image, cluster))


@dataclass(frozen=True, eq=False)
class Case:
    """One view of a lesion, as a library lists it. Its pixels are fetched apart."""

    id: int
    case_id: str
    labels: Labels
    count: int  # of calcifications
    size_mm: tuple[float, float]
    thumbnail: bytes  # a JPEG of its tile
    edited: bool
    simulated: bool
    collection: str = ""  # where it came from, such as a public data set
    draft: bool = False  # kept, but not searched until it is confirmed

    @property
    def extent(self) -> Extent:
        return Extent(self.count, self.size_mm[0])
