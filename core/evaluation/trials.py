"""Asking a library about its own cases, through the search that users get."""

from dataclasses import dataclass, replace

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.lexicon import Axis
from calcmap.core.library.library import Library
from calcmap.core.library.snapshot import Snapshot
from calcmap.core.progress import Progress
from calcmap.core.search.engine import search
from calcmap.core.search.held_out import HeldOut
from calcmap.core.search.pathology import count_malignant
from calcmap.core.search.query import Options, Query
from calcmap.core.search.ranking import rank

TOP = 10


@dataclass(frozen=True, eq=False)
class Trial:
    """One row for each query."""

    neighbours: Array  # rows of the index, best first; -1 where the library ran out
    other_view_found: Array  # NaN where the lesion has one view
    share_malignant: Array
    estimate: Array
    term_scores: Array  # by the vocabulary of the queries
    first_morphology: Array  # names of terms


def run_trial(library: Library, snapshot: Snapshot, rows: Array, options: Options, progress: Progress) -> Trial:
    index, options = snapshot.index, replace(options, top=TOP)
    vocabulary = index.examples[rows].vocabulary
    trial = Trial(
        np.full((len(rows), TOP), -1),
        np.full(len(rows), np.nan),
        np.full(len(rows), np.nan),
        np.full(len(rows), np.nan),
        np.zeros((len(rows), len(vocabulary))),
        np.full(len(rows), "", object),
    )
    activity = f"Evaluating {options.measure} and {options.term_model}"
    for done, place in enumerate(np.argsort(index.examples.folds[rows], kind="stable")):
        progress(activity, done, len(rows))
        query = Query.of_row(snapshot, rows[place])
        findings = search(query, library, options, progress=progress, draw_map=False)
        found = np.searchsorted(index.examples.ids, [neighbour.case.id for neighbour in findings.neighbours])
        trial.neighbours[place, : len(found)] = found
        scores = {term.term: term.score for term in findings.terms}
        trial.term_scores[place] = [scores.get(term, 0) for term in vocabulary]
        trial.first_morphology[place] = next((t.term for t in findings.terms if t.axis is Axis.MORPHOLOGY), "")
        # Every case is scored, also one whose figures the window would withhold.
        held_out = HeldOut.of(query, snapshot)
        count = findings.malignancy or count_malignant(query, held_out, rank(query, held_out, options), ())
        trial.share_malignant[place] = count.malignant / count.patients if count.patients else np.nan
        trial.estimate[place] = count.estimate.value if count.estimate else np.nan
        trial.other_view_found[place] = _other_view_found(query, held_out, rows[place], options)
    return trial


def _other_view_found(query: Query, held_out: HeldOut, row: int, options: Options) -> float:
    lesions = held_out.snapshot.index.examples.lesions
    others = [other for other in np.flatnonzero(lesions == lesions[row]).tolist() if other != row]
    found = [
        other in rank(query, replace(held_out, let_in=other), options).nearest(TOP, lesions).rows for other in others
    ]
    return float(np.mean(found)) if found else np.nan
