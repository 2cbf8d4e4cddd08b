"""A lesson's steps: each is all that was on screen, as data."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

from calcmap.core.imaging.geometry import Point
from calcmap.core.imaging.greyscale import Voi
from calcmap.core.imaging.hanging import Turn
from calcmap.core.lexicon import Pathology, is_suspicious, is_typically_benign
from calcmap.core.library.labels import SUSPICION, Labels
from calcmap.core.marks.model import Cluster
from calcmap.core.search.findings import Findings
from calcmap.core.teaching.stages import Stage

_CERTAINLY_BENIGN = {"vascular", "rod-like", "suture"}  # these run in lines by nature
_EITHER = (True, False)


def may_follow_a_duct(morphology: Iterable[str], distribution: Iterable[str]) -> bool:
    """Calcifications that follow a duct may be biopsied even if their form is benign."""
    return bool({"linear", "segmental"} & set(distribution)) and not _CERTAINLY_BENIGN & set(morphology)


@dataclass(frozen=True)
class Pane:
    image: str  # its name among the lesson's images
    clusters: tuple[Cluster, ...] = ()
    chosen: int = 0
    turn: Turn = Turn()  # noqa: RUF009 (frozen)
    window: Voi | None = None
    inverted: bool = False
    centre: Point | None = None
    rulers: tuple[tuple[Point, Point], ...] = ()


@dataclass(frozen=True)
class AnswerKey:
    """The answers that a quiz accepts. An empty one is not asked."""

    morphology: tuple[str, ...] = ()
    distribution: tuple[str, ...] = ()
    biopsy: tuple[bool, ...] = ()
    recorded: Labels = Labels()  # noqa: RUF009 (frozen)
    corrected: bool = False  # the educator chose `biopsy`

    @classmethod
    def of(cls, labels: Labels) -> Self:
        return cls(labels.morphology, labels.distribution, _decisions_for(labels), replace(labels, notes=()))

    @property
    def decisions(self) -> tuple[bool, ...]:
        """`biopsy`, brought up to date: the first release asked for a biopsy of every BI-RADS 4 or 5."""
        as_released = self.biopsy == (True,) and not self.corrected and _assessed_for_biopsy(self.recorded)
        return _decisions_for(self.recorded) if as_released else self.biopsy

    @property
    def overrules_the_record(self) -> bool:
        return self.corrected or self.decisions != _decisions_for(self.recorded)

    @property
    def can_be_asked(self) -> bool:
        return bool(self.morphology or self.distribution or self.biopsy)


def _assessed_for_biopsy(labels: Labels) -> bool:
    return SUSPICION.get(labels.assessment, 0) > SUSPICION["3"]


def _decisions_for(labels: Labels) -> tuple[bool, ...]:
    """A biopsy is judged on how the cluster looked, never on a benign result alone."""
    suspicion = SUSPICION.get(labels.assessment)
    benign_form = bool(labels.morphology) and all(map(is_typically_benign, labels.morphology))
    if labels.pathology in (Pathology.MALIGNANT, Pathology.HIGH_RISK):
        return (True,)
    if _assessed_for_biopsy(labels):
        never_biopsied = labels.pathology is Pathology.BENIGN_WITHOUT_CALLBACK
        return _EITHER if never_biopsied or (benign_form and labels.pathology) else (True,)
    if any(map(is_suspicious, labels.morphology)):
        return (True,) if suspicion is None else _EITHER
    if suspicion == SUSPICION["3"] or (suspicion is None and labels.pathology is Pathology.BENIGN):
        return _EITHER  # readers differ here
    if may_follow_a_duct(labels.morphology, labels.distribution):
        return _EITHER
    return (False,) if suspicion is not None or labels.pathology or benign_form else ()


@dataclass(frozen=True, eq=False)
class Step:
    panes: tuple[Pane, ...]
    active: int = 0
    title: str = ""  # with the notes, shown only once all is revealed
    notes: str = ""
    prompt: str = ""  # shown until then
    stage: Stage = Stage.PATHOLOGY  # how much is revealed as the step opens
    height_mm: float | None = None  # of a pane's view, so that the zoom suits any screen; None: fit
    enhanced: bool = False
    overlays: bool = True
    outlines: bool = True
    findings: Findings | None = None
    selected: int = 0
    selected_view: int = 0
    lit_term: str = ""
    map_view: tuple[float, float, float] = (1.0, 0.0, 0.0)  # zoom, then the shift as shares of the map's size
    key: AnswerKey = AnswerKey()
    gallery: bool = False  # in place of the map
    true_pixels: bool = False
    term_regions: bool = False

    def __post_init__(self) -> None:
        if not 0 <= self.active < len(self.panes) <= 4:
            raise ValueError("a step has from one to four panes")

    @property
    def cluster(self) -> Cluster | None:
        pane = self.panes[self.active]
        return next(iter(pane.clusters[max(pane.chosen, 0) :]), None)
