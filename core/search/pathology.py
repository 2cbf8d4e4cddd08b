"""What the nearest patients turned out to have, and when that may be given as a figure."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calcmap.core.annotation.malignancy import MalignancyModel
from calcmap.core.learning.examples import ENOUGH_PATIENTS
from calcmap.core.lexicon import Axis, Pathology, is_suspicious, spoken
from calcmap.core.library.index import Fact
from calcmap.core.search.findings import Malignancy, SuggestedTerm
from calcmap.core.search.held_out import HeldOut
from calcmap.core.search.query import Query
from calcmap.core.search.ranking import Ranking

NEAREST_PATIENTS = 10
NO_CLUSTER = "No cluster here. If you see calcifications, click them to mark them; otherwise draw the box elsewhere."
UNKNOWN_KIND = "No figure until you say whether this image is film, digital or another kind."
_FITTING_SCORE = 0.25


def why_no_figure(query: Query, held_out: HeldOut, census: Counter[object]) -> str:
    """One sentence with the reason and the way forward. Empty where a count may be given."""
    simulated = held_out.snapshot.simulated
    if not query.holds_a_cluster:
        return NO_CLUSTER
    if simulated and not query.simulated:
        return "Simulated cases say nothing about a real patient. Search a library of real cases to see outcomes."
    if query.simulated and not simulated:
        return "This image is simulated, so real patients’ outcomes say nothing about it. Open a real image."
    for kind in query.acquisitions:
        if kind is None:
            return UNKNOWN_KIND
        if (count := census[Fact.OUTCOME, kind]) < ENOUGH_PATIENTS:
            return (
                f"No figure, as that needs {ENOUGH_PATIENTS} other patients with {kind} images and a known outcome,"
                f" and this library has {count or 'none'}; use a library of {kind} cases, or add more."
            )
    if not held_out.model(MalignancyModel).is_familiar(query.features):
        return "No figure, as this is unlike every case in the library; check the box and the size of a pixel."
    return ""


def count_malignant(query: Query, held_out: HeldOut, ranking: Ranking, terms: Sequence[SuggestedTerm]) -> Malignancy:
    """Among patients with the query's kind of image. `ranking` has no filter, balance or feedback."""
    index = held_out.snapshot.index
    counted = index.where(lambda labels: bool(labels.pathology) and labels.acquisition in query.acquisitions)
    nearest = ranking.nearest(NEAREST_PATIENTS, index.examples.patients, allowed=counted).rows
    outcomes, model = Counter(index.labels_at(row).pathology for row in nearest), held_out.model(MalignancyModel)
    counted &= ~held_out.own
    malignant, everyone = (
        int(np.count_nonzero(np.bincount(index.examples.patients[rows])))
        for rows in (counted & (index.examples.malignant == 1), counted)
    )
    too_few = f"the library needs {ENOUGH_PATIENTS} other malignant and {ENOUGH_PATIENTS} other benign patients"
    count = Malignancy(
        malignant=outcomes[Pathology.MALIGNANT],
        high_risk=outcomes[Pathology.HIGH_RISK],
        not_biopsied=outcomes[Pathology.BENIGN_WITHOUT_CALLBACK],
        patients=len(nearest),
        base_rate=malignant / max(everyone, 1),
        estimate=model.estimate(query.features) if model.trained else None,
        no_estimate_because="" if model.trained else too_few,
    )
    return replace(count, caution=caution_for(_fitting_morphology(terms))) if count.is_low else count


def _fitting_morphology(terms: Sequence[SuggestedTerm]) -> list[str]:
    morphology = [term for term in terms if term.axis is Axis.MORPHOLOGY and term.is_ranked]
    return [term.term for rank, term in enumerate(morphology) if rank == 0 or term.score >= _FITTING_SCORE]


def caution_for(terms: Sequence[str]) -> str:
    """What to say of a low figure beside these terms."""
    suspicious = next(filter(is_suspicious, terms), None)
    if suspicious is None:
        return ""
    return f"{spoken(suspicious).capitalize()} is suspicious: this library’s case mix is no argument against biopsy."
