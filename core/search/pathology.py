"""What the nearest patients turned out to have, and when an estimate may be added to that count."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from calcmap.core.annotation.malignancy import MalignancyModel
from calcmap.core.learning.examples import ENOUGH_PATIENTS
from calcmap.core.lexicon import Axis, Pathology, is_suspicious, spoken
from calcmap.core.library.index import Fact
from calcmap.core.search.findings import Malignancy, SuggestedTerm
from calcmap.core.search.query import Query
from calcmap.core.search.ranking import HeldOut, Ranking

NEAREST_PATIENTS = 10
_FITTING_SCORE = 0.25


def count_malignant(
    query: Query,
    held_out: HeldOut,
    ranking: Ranking,
    census: Counter[object],
    terms: Sequence[SuggestedTerm],
) -> Malignancy | str:
    """The count, or the reason that there is none. `ranking` has no filter, balance or feedback."""
    snapshot = held_out.snapshot
    if snapshot.simulated and not query.simulated:
        return "Simulated cases say nothing about a real patient. Search a library of real cases to see outcomes."
    examples = snapshot.index.examples
    nearest = ranking.nearest(NEAREST_PATIENTS, examples.patients, allowed=~np.isnan(examples.malignant)).rows
    if not len(nearest):
        return "No other patient in this library has a known outcome."
    outcomes = Counter(snapshot.index.labels_at(row).pathology for row in nearest)
    model = snapshot.models.get(MalignancyModel, held_out.fold)
    reason = _reason_for_no_estimate(query, snapshot.simulated, model, census)
    estimate = None if reason else model.estimate(query.features)
    count = Malignancy(
        malignant=outcomes[Pathology.MALIGNANT],
        high_risk=outcomes[Pathology.HIGH_RISK],
        patients=len(nearest),
        base_rate=census[Fact.MALIGNANT] / census[Fact.OUTCOME],
        estimate=estimate,
        no_estimate_because=reason,
    )
    return replace(count, caution=caution_for(_fitting_morphology(terms))) if count.is_low else count


def _reason_for_no_estimate(query: Query, simulated: bool, model: MalignancyModel, census: Counter[object]) -> str:
    if query.simulated and not simulated:
        return "the query is simulated"
    if not model.trained:
        return f"the library needs {ENOUGH_PATIENTS} other malignant and {ENOUGH_PATIENTS} other benign patients"
    for acquisition in query.acquisitions:
        if acquisition is None:
            return "it is not known whether this image is film, digital or another kind"
        if census[Fact.OUTCOME, acquisition] < ENOUGH_PATIENTS:
            return f"the library has too few {acquisition} cases"
    return "" if model.is_familiar(query.features) else "this cluster is unlike every case in the library"


def _fitting_morphology(terms: Sequence[SuggestedTerm]) -> list[str]:
    morphology = [term for term in terms if term.axis is Axis.MORPHOLOGY]
    return [term.term for rank, term in enumerate(morphology) if rank == 0 or term.score >= _FITTING_SCORE]


def caution_for(terms: Sequence[str]) -> str:
    """What to say of a low figure beside these terms."""
    suspicious = next(filter(is_suspicious, terms), None)
    if suspicious is None:
        return ""
    return (
        f"{spoken(suspicious).capitalize()} calcifications are suspicious: a low figure is no argument against biopsy."
    )
