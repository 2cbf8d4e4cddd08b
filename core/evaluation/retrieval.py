"""Whether the neighbours are like the query: in outcome, in terms, and in being the same lesion."""

from collections import Counter
from collections.abc import Mapping

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.evaluation.bootstrap import Bootstrap, band, figure, ratio
from calcmap.core.evaluation.trials import TOP, Trial
from calcmap.core.learning.examples import Examples
from calcmap.core.lexicon import term_agreement
from calcmap.core.report import Figure, FigureTable, Plot, Series

_COLUMNS = {
    "top1_match": "Top-1 match",
    "top5_match": "Top-5 match",
    "term_agreement": "Term agreement",
    "other_view_in_top10": "Other view in top 10",
    "worst_hub": "Worst hub",
}
_NOTE = (
    "Match: the share of the top cases with the query’s outcome. Term agreement: the mean Jaccard index with the"
    " top 5. Worst hub: the largest share of top tens that one lesion is in. Read them together."
)


def retrieval_figures(
    examples: Examples, rows: Array, trials: Mapping[str, Trial], bootstrap: Bootstrap
) -> tuple[FigureTable, Plot]:
    table, ranks = {}, np.arange(1, TOP + 1)
    series: list[Series] = []
    for name, trial in trials.items():
        curve = [figure(bootstrap.mean(_match(examples, rows, trial.neighbours[:, :k]))) for k in ranks]
        shown = trial.neighbours[trial.neighbours >= 0]
        table[name] = {
            "top1_match": curve[0],
            "top5_match": curve[4],
            "term_agreement": figure(bootstrap.mean(_agreement(examples, rows, trial.neighbours[:, :5]))),
            "other_view_in_top10": figure(bootstrap.mean(trial.other_view_found)),
            "worst_hub": Figure(float(np.bincount(examples.lesions[shown]).max() / len(rows))),
        }
        series.append(Series(name, ranks, np.array([f.value for f in curve]), band(curve) if not series else None))
    table["chance"] = chance = _chance(examples, rows, bootstrap)
    series.append(Series("chance", ranks, np.full(TOP, chance["top1_match"].value), style="reference"))
    plot = Plot("matching_rate", "Neighbours with the query’s outcome", "Top k cases", "Matching rate", tuple(series))
    return FigureTable("measures", "Retrieval", _NOTE, _COLUMNS, table), plot


def _match(examples: Examples, rows: Array, neighbours: Array) -> Array:
    own, theirs = (
        examples.malignant[rows, None],
        np.where(neighbours >= 0, examples.malignant[neighbours], np.nan),
    )
    return ratio((own == theirs).sum(axis=1), np.isfinite(own + theirs).sum(axis=1))


def _agreement(examples: Examples, rows: Array, neighbours: Array) -> Array:
    terms = examples.descriptions
    return np.array(
        [
            np.mean([term_agreement(terms[row], terms[other]) for other in others if other >= 0])
            if terms[row]
            else np.nan
            for row, others in zip(rows, neighbours, strict=True)
        ]
    )


def _chance(examples: Examples, rows: Array, bootstrap: Bootstrap) -> dict[str, Figure]:
    """What a draw from the other patients' cases would give."""
    match, agreement = np.full((2, len(rows)), np.nan)
    everyone = Counter(examples.descriptions.tolist())
    for place, row in enumerate(rows):
        own = examples.patients == examples.patients[row]
        outcomes = examples.malignant[~own & ~np.isnan(examples.malignant)]
        if len(outcomes) and not np.isnan(examples.malignant[row]):
            match[place] = np.mean(outcomes == examples.malignant[row])
        others = everyone - Counter(examples.descriptions[own].tolist())
        if terms := examples.descriptions[row]:
            agreement[place] = (
                sum(term_agreement(terms, other) * count for other, count in others.items()) / others.total()
            )
    by_luck = Figure(min(TOP / len(np.unique(examples.lesions)), 1.0))
    matching = figure(bootstrap.mean(match), interval=False)
    return {
        "top1_match": matching,
        "top5_match": matching,
        "term_agreement": figure(bootstrap.mean(agreement), interval=False),
        "other_view_in_top10": by_luck,
        "worst_hub": by_luck,
    }
