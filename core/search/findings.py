"""What a search answers."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

from calcmap.core.annotation.malignancy import Estimate
from calcmap.core.features.comparison import Comparison
from calcmap.core.imaging.geometry import Point
from calcmap.core.lexicon import Axis, Pathology
from calcmap.core.library.case import Case

GALLERY_CASES = 3  # of each kind
GALLERY_KINDS = {
    "malignant": (Pathology.MALIGNANT,),
    "benign": (Pathology.BENIGN, Pathology.BENIGN_WITHOUT_CALLBACK),
}


@dataclass(frozen=True, eq=False)
class Neighbour:
    """A lesion, by the view of it that is most like the query."""

    case: Case
    similarity: float  # from 0 to 10
    place: Point  # on the map, in sides of a thumbnail from the query
    lesion: int
    other_views: tuple[int, ...]  # ids of cases
    comparison: Comparison
    position: tuple[float, ...] = ()  # like `place`, in more dimensions; the first release stored none


@dataclass(frozen=True)
class SuggestedTerm:
    term: str
    axis: Axis
    score: float
    too_few_examples: bool  # in the library
    by_simulation: bool = False  # for want of those, the score rests on simulated lesions

    @property
    def is_ranked(self) -> bool:
        """Otherwise the score means little, and must not be shown as unlikely."""
        return self.by_simulation or not self.too_few_examples


@dataclass(frozen=True)
class Malignancy:
    """Of the nearest patients with a known outcome. It describes the library's case mix, not a clinical risk."""

    malignant: int
    high_risk: int
    patients: int
    base_rate: float
    estimate: Estimate | None
    no_estimate_because: str
    caution: str = ""
    not_biopsied: int = 0  # of the benign ones

    @property
    def is_low(self) -> bool:
        return min(self.malignant / max(self.patients, 1), self.estimate.value if self.estimate else 1) < 0.5


@dataclass(frozen=True, eq=False)
class Findings:
    neighbours: tuple[Neighbour, ...]
    terms: tuple[SuggestedTerm, ...]
    malignancy: Malignancy | None
    no_malignancy_because: str
    measure: str
    measure_title: str
    measure_training: str
    term_model_title: str
    stress: float
    simulated: bool  # the library is
    own_patient_left_out: bool
    encoder: str = ""  # the image encoder that CalcMap's own measures, terms and estimate drew on
    holds_a_cluster: bool = True  # otherwise it has neither terms nor figures
    fold_left_out: bool = False  # with the own patient, who cannot be looked up without the library's key
    further: tuple[Neighbour, ...] = ()  # off the map: the nearest of a kind of which it holds too few for the gallery

    @property
    def with_further(self) -> tuple[Neighbour, ...]:
        return self.neighbours + self.further

    def nearest_of(self, kind: str) -> list[Neighbour]:
        """For the gallery, best first."""
        return [n for n in self.with_further if n.case.labels.pathology in GALLERY_KINDS[kind]][:GALLERY_CASES]

    def with_each(self, change: Callable[[Neighbour], Neighbour | None]) -> Self:
        """Every neighbour changed, on the map or off it. None leaves one out."""
        neighbours, further = (tuple(filter(None, map(change, part))) for part in (self.neighbours, self.further))
        return replace(self, neighbours=neighbours, further=further)

    def to_json(self) -> dict[str, Any]:
        return {
            "neighbours": [
                {
                    "case_id": n.case.case_id,
                    "similarity": round(n.similarity, 6),
                    "pathology": n.case.labels.pathology,
                    "map": [round(value, 4) for value in n.place],
                    "terms": n.case.labels.terms,
                }
                for n in self.neighbours
            ],
            "query_map": [0.0, 0.0],
            "terms": [vars(term) | {"score": round(term.score, 6)} for term in self.terms],
            "malignancy": self._malignancy_json(),
            "no_malignancy_because": self.no_malignancy_because or None,
            "measure": self.measure,
            "measure_training": self.measure_training,
            "encoder": self.encoder,
            "holds_a_cluster": self.holds_a_cluster,
            "stress": round(self.stress, 4),
            "simulated": self.simulated,
            "own_patient_left_out": self.own_patient_left_out,
            "fold_left_out": self.fold_left_out,
        }

    def _malignancy_json(self) -> dict[str, Any] | None:
        if (m := self.malignancy) is None:
            return None
        figures = [round(value, 6) for value in vars(m.estimate).values()] if m.estimate else [None] * 3
        return {
            "malignant": m.malignant,
            "high_risk": m.high_risk,
            "not_biopsied": m.not_biopsied,
            "patients": m.patients,
            "base_rate": round(m.base_rate, 6),
            **dict(zip(("estimate", "low", "high"), figures, strict=True)),
            "no_estimate_because": m.no_estimate_because or None,
            "caution": m.caution or None,
        }
