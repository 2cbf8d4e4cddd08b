"""The terms that fit a query, best first."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from calcmap.core.annotation import TERM_MODELS
from calcmap.core.features.comparison import Extent
from calcmap.core.learning.examples import ENOUGH_PATIENTS
from calcmap.core.lexicon import FEWEST_GROUPED, LONGEST_GROUP_MM, TERMS, Axis
from calcmap.core.progress import Progress
from calcmap.core.search.findings import SuggestedTerm
from calcmap.core.search.held_out import HeldOut
from calcmap.core.search.query import Options, Query

# What is left of a score that the lexicon rules out. Not 0, so that such terms keep their order.
_RULED_OUT = 0.01


def suggest_terms(
    query: Query, held_out: HeldOut, options: Options, census: Counter[object], progress: Progress
) -> tuple[SuggestedTerm, ...]:
    """Every term of the other patients and of the model. Those that nothing has taught come last."""
    index, model = held_out.snapshot.index, held_out.model(TERM_MODELS[options.term_model], progress)
    predicted = np.mean([model.predict(view) for view in query.views], axis=0).tolist()
    scores = within_the_lexicon(dict(zip(model.vocabulary, predicted, strict=True)), query.extent)
    learned = query.features.encoder.terms if model.starts_from_simulation else ()
    simulated = [term for term in scores if term in learned or (term == "pleomorphic" and learned)]
    axes = {term: axis for term, axis in index.axes.items() if census[term]} | {t: TERMS[t].axis for t in simulated}
    terms = []
    for term, axis in axes.items():
        too_few = census[term] < ENOUGH_PATIENTS or term not in scores
        terms.append(SuggestedTerm(term, axis, scores.get(term, 0.0), too_few, too_few and term in simulated))
    return tuple(sorted(terms, key=lambda term: (not term.is_ranked, -term.score, term.term)))


def within_the_lexicon(scores: Mapping[str, float], extent: Extent) -> dict[str, float]:
    """BI-RADS measures some distributions. What one of them loses by that goes to those that remain possible."""
    too_wide = round(extent.length_mm) > LONGEST_GROUP_MM  # as it is shown
    ruled_out = {"grouped"} if too_wide else {"regional", "diffuse"}
    spread = {term: score for term, score in scores.items() if term in TERMS and TERMS[term].axis is Axis.DISTRIBUTION}
    allowed = {term: score * (_RULED_OUT if term in ruled_out else 1) for term, score in spread.items()}
    lost, left = sum(spread.values()) - sum(allowed.values()), sum(allowed.values())
    # Too few calcifications have hardly any distribution.
    enough = min(1, (extent.count + 1) / (FEWEST_GROUPED + 1))
    raised = {term: score + (1 - score) * min(lost, 1) * score / max(left, 1e-9) for term, score in allowed.items()}
    return {**scores, **{term: enough * score for term, score in raised.items()}}
