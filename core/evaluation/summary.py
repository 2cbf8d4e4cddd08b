"""The whole evaluation of a library."""

from itertools import zip_longest

import numpy as np

from calcmap.core.annotation import DEFAULT_TERM_MODEL, TERM_MODELS
from calcmap.core.errors import CalcMapError
from calcmap.core.evaluation.bootstrap import Bootstrap
from calcmap.core.evaluation.pathology import pathology_figures
from calcmap.core.evaluation.regression import svr_figures
from calcmap.core.evaluation.retrieval import retrieval_figures
from calcmap.core.evaluation.terms import relevance_figures, term_figures
from calcmap.core.evaluation.trials import run_trial
from calcmap.core.learning.examples import ENOUGH_PATIENTS
from calcmap.core.library.library import Library
from calcmap.core.progress import Progress, silent
from calcmap.core.report import Report
from calcmap.core.search.query import Options
from calcmap.core.search.wording import encoder_text
from calcmap.core.similarity import DEFAULT_MEASURE

MOST_QUERIES = 1_000


def evaluate(library: Library, quick: bool = False, progress: Progress = silent) -> Report:
    """Every measure and model or, if `quick`, only the defaults."""
    library.upgrade(progress)
    snapshot = library.snapshot()
    examples = snapshot.index.examples
    if examples.patient_count < ENOUGH_PATIENTS:
        raise CalcMapError(f"{library.folder}: evaluation needs at least {ENOUGH_PATIENTS} patients")
    queries = examples.sample(MOST_QUERIES)
    rows, bootstrap = np.searchsorted(examples.ids, queries.ids), Bootstrap.over(queries.patients)

    # A measure and a term model do not affect each other, so each search tries one of both.
    measures, term_models = (
        ([DEFAULT_MEASURE], [DEFAULT_TERM_MODEL]) if quick else (snapshot.measures, list(TERM_MODELS))
    )
    trials, term_trials = {}, {}
    for measure, term_model in zip_longest(measures, term_models, fillvalue=DEFAULT_TERM_MODEL):
        trials[measure] = run_trial(library, snapshot, rows, Options(measure=measure, term_model=term_model), progress)
        term_trials[term_model] = trials[measure]
    if library.snapshot().revision != snapshot.revision:
        raise CalcMapError(f"{library.folder}: the library changed during the evaluation; run it again")

    retrieval, matching = retrieval_figures(examples, rows, trials, bootstrap)
    labels = [case.labels for case in library.cases(queries.ids)]
    pathology, plots = pathology_figures(queries, labels, trials, bootstrap)
    tables = [retrieval, pathology, term_figures(queries, term_trials, bootstrap)]
    if not quick and queries.described.any():
        tables += filter(
            None, [relevance_figures(snapshot, rows, bootstrap, progress), svr_figures(snapshot, progress)]
        )
    summary = (
        f"{snapshot.name}: {len(queries):,} views of {queries.patient_count:,} patients, each answered by models that"
        f" never saw that patient. {encoder_text(examples.features.encoder.title)}"
        " In brackets: 95% intervals from a bootstrap over patients."
    )
    if snapshot.simulated:
        summary += " These cases are simulated: the figures show that the methods run, and are no measure of accuracy."
    return Report(summary, tuple(tables), (matching, *plots))
