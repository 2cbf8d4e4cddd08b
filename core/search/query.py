"""What is asked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calcmap.core.annotation import DEFAULT_TERM_MODEL, TERM_MODELS
from calcmap.core.detection.evidence import holds_a_cluster
from calcmap.core.encoder.protocol import Encoder
from calcmap.core.encoder.registry import encoder_named
from calcmap.core.errors import CalcMapError
from calcmap.core.features.comparison import Extent
from calcmap.core.features.description import Description, describe
from calcmap.core.features.matrix import Features
from calcmap.core.imaging.hanging import why_not_pooled
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.imaging.patch import cut_patch
from calcmap.core.imaging.patients import is_placeholder, patient_of
from calcmap.core.lexicon import KINDS_OF_PLEOMORPHIC, Acquisition
from calcmap.core.library.labels import Labels
from calcmap.core.library.snapshot import Snapshot
from calcmap.core.marks.model import Cluster
from calcmap.core.similarity import MEASURES

FEWEST_NEIGHBOURS, MOST_NEIGHBOURS = 5, 200


@dataclass(frozen=True, eq=False)
class Query:
    """One lesion in one or more views, and whatever tells whose it is."""

    views: tuple[Description, ...]
    extent: Extent  # of the first view
    holds_a_cluster: bool = True  # in any view
    patient_ids: tuple[str, ...] = ()
    fingerprints: tuple[str, ...] = ()  # of its images, which a library may hold under some patient
    acquisitions: tuple[Acquisition | None, ...] = (None,)
    simulated: bool = False
    id_is_stated: bool = False  # the user typed the id, so a match of the pixels does not overrule it

    @classmethod
    def of(
        cls,
        marked: Sequence[tuple[Mammogram, Cluster]],
        patient_id: str | None = None,
        acquisition: Acquisition | None = None,
        encoder: Encoder | None = None,
    ) -> "Query":
        """Whose it is comes from `patient_id`, the headers and the pixels. `encoder` is that of the library."""
        images, encoder = [image for image, _ in marked], encoder or encoder_named()
        if other := next((image for image in images if image.not_a_mammogram), None):
            raise CalcMapError(f"{other.name}: CalcMap gives findings only for mammograms, and {other.not_a_mammogram}")
        if reason := why_not_pooled(images):
            raise CalcMapError(f"{images[0].name}: the clusters cannot be views of one lesion, as {reason}")
        stated, (first_image, first) = "" if is_placeholder(patient_id or "") else patient_id, marked[0]
        return cls(
            tuple(describe(cut_patch(image, each.box, each.frame), each, encoder) for image, each in marked),
            Extent(len(first.calcifications), first.size_mm(first_image.known_spacing())[0]),
            # A library's or a lesson's crop is a recorded lesion, however little of it is detected.
            any(bool(image.origin) or holds_a_cluster(image, each) for image, each in marked),
            tuple(filter(None, (stated, *(patient_of(image.visit) for image in images)))),
            tuple(image.origin or image.fingerprint for image in images),
            tuple(acquisition or image.acquisition for image in images),
            all(image.simulated for image in images),
            bool(stated) and not any(image.origin for image in images),
        )

    @classmethod
    def of_row(cls, snapshot: Snapshot, row: int) -> "Query":
        """A library's own case, from its stored description."""
        index = snapshot.index
        example, textures = index.examples[np.array([row])].with_textures()
        if not (cases := snapshot.source.cases(example.ids)):
            raise CalcMapError("the case is no longer in the library")
        return cls(
            (Description(example.features, textures[0]),),
            cases[0].extent,
            fingerprints=(index.fingerprints[row].decode(),),
            acquisitions=(index.labels_at(row).acquisition,),
            simulated=cases[0].simulated,
        )

    @property
    def features(self) -> Features:
        return Features.stacked([view.features for view in self.views])


@dataclass(frozen=True)
class Filters:
    """Which cases may be shown. Empty means any."""

    term: str = ""
    density: str = ""
    view: str = ""

    def admits(self, labels: Labels) -> bool:
        return (
            (not self.term or supports(labels, self.term))
            and self.density in ("", labels.density)
            and self.view in ("", labels.view)
        )


def supports(labels: Labels, term: str) -> bool:
    """Whether a case carries a term. "Pleomorphic" and either of its successors match each other."""
    kin = KINDS_OF_PLEOMORPHIC if term == "pleomorphic" else ("pleomorphic",) * (term in KINDS_OF_PLEOMORPHIC)
    return any(own in (term, *kin) for own in labels.terms)


@dataclass(frozen=True)
class Options:
    """How to search. Filters, balance and feedback change which neighbours are shown, and no figure."""

    top: int = 30
    measure: str = ""  # empty: the library's own choice
    term_model: str = DEFAULT_TERM_MODEL
    filters: Filters = Filters()
    balance: float = 0.0  # from -1, the calcifications' shape alone, to 1, their distribution alone
    more_like: frozenset[int] = frozenset()  # ids of cases
    less_like: frozenset[int] = frozenset()

    def __post_init__(self) -> None:
        for kind, name, known in (
            ("measure", self.measure, MEASURES),
            ("term model", self.term_model, TERM_MODELS),
        ):
            if name and name not in known:
                raise CalcMapError(f"there is no {kind} {name!r}; choose from {', '.join(known)}")
        if self.top < 1 or not -1 <= self.balance <= 1:
            raise CalcMapError("top must be at least 1, and balance from -1 to 1")

    def unrefined(self) -> "Options":
        return Options(self.top, self.measure, self.term_model)

    @property
    def refined(self) -> bool:
        return self != self.unrefined()
