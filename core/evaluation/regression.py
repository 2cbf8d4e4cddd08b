"""The error of the symmetric SVR on the scores that it is trained on."""

import numpy as np

from calcmap.core.evaluation.bootstrap import Bootstrap, figure
from calcmap.core.library.models import EVERYONE
from calcmap.core.library.snapshot import Snapshot
from calcmap.core.progress import Progress
from calcmap.core.report import Figure, FigureTable
from calcmap.core.similarity.svr import Svr, training_pairs
from calcmap.core.similarity.symmetric import leave_one_out_errors, unseen_case_error

_COLUMNS = {
    "leave_one_out": "Leave one pair out",
    "unseen_cases": "Unseen cases",
    "features": "Features",
    "gamma": "Gamma",
    "c": "C",
}
_NOTE = (
    "Mean squared error, with scores from 0 to 1. The scores are the agreement of recorded terms and assessments."
    " Features and parameters were chosen on these pairs, as in the paper, so these two figures are optimistic."
)


def svr_figures(snapshot: Snapshot, progress: Progress) -> FigureTable | None:
    if (found := training_pairs(snapshot.models.training_examples(EVERYONE))) is None:
        return None
    (examples, pairs), svr = found, snapshot.models.get(Svr, EVERYONE, progress)
    progress("Leaving one pair out", 0, 0)
    points, settings = svr.scaler.unit(examples.features), svr.regression.settings
    errors = leave_one_out_errors(points, pairs, examples, settings) / 100
    row = {
        "leave_one_out": figure(Bootstrap.over(examples.patients[pairs.rows[:, 0]]).mean(errors)),
        "unseen_cases": Figure(unseen_case_error(points, pairs, examples, settings) / 100),
        "features": Figure(len(settings.columns)),
        "gamma": Figure(settings.gamma),
        "c": Figure(round(settings.cost)),
    }
    variance = Figure(float(np.var(pairs.scores / 10)))
    return FigureTable(
        "svr",
        "Symmetric SVR",
        _NOTE,
        _COLUMNS,
        {"svr": row, "chance": dict.fromkeys(list(_COLUMNS)[:2], variance)},
    )
