"""What is asked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from calcmap.core.annotation import DEFAULT_TERM_MODEL, TERM_MODELS
from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError
from calcmap.core.features.catalogue import is_encoded
from calcmap.core.features.description import Description, describe
from calcmap.core.imaging.mammogram import Mammogram
from calcmap.core.imaging.patch import cut_patch
from calcmap.core.lexicon import KINDS_OF_PLEOMORPHIC, Acquisition
from calcmap.core.library.labels import Labels
from calcmap.core.library.library import Snapshot
from calcmap.core.marks.model import Cluster
from calcmap.core.similarity import MEASURES

FEWEST_NEIGHBOURS, MOST_NEIGHBOURS = 5, 200


@dataclass(frozen=True, eq=False)
class Query:
    """One lesion in one or more views, and whatever tells whose it is."""

    views: tuple[Description, ...]
    patient_ids: tuple[str, ...] = ()
    fingerprints: tuple[str, ...] = ()  # of its images, which a library may hold under some patient
    acquisitions: tuple[Acquisition | None, ...] = (None,)
    simulated: bool = False
    id_is_stated: bool = False  # then the pixels speak only for patients whom the library cannot look up by id

    @classmethod
    def of(
        cls,
        marked: Sequence[tuple[Mammogram, Cluster]],
        patient_id: str | None = None,
        acquisition: Acquisition | None = None,
    ) -> "Query":
        """Whose it is comes from `patient_id`, the headers and the pixels."""
        images = [image for image, _ in marked]
        in_headers = (image.visit.patient_id for image in images)
        return cls(
            tuple(describe(cut_patch(image, cluster.box, cluster.frame), cluster) for image, cluster in marked),
            tuple(filter(None, (patient_id, *in_headers))),
            tuple(image.origin or image.fingerprint for image in images),
            tuple(acquisition or image.acquisition for image in images),
            all(image.simulated for image in images),
            bool(patient_id) and not any(image.origin for image in images),
        )

    @classmethod
    def of_row(cls, snapshot: Snapshot, row: int) -> "Query":
        """A library's own case, from its stored description."""
        index = snapshot.index
        description = Description(index.examples.features[row], index.examples[np.array([row])].textures[0])
        acquisition = index.labels_at(row).acquisition
        return cls((description,), (), (index.fingerprints[row].decode(),), (acquisition,), snapshot.simulated)

    @property
    def features(self) -> Array:
        return np.array([view.features for view in self.views])

    @property
    def encoded(self) -> bool:
        return is_encoded(self.features)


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
    """How to search. Filters, balance and feedback change the neighbours shown, and never the pathology."""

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
