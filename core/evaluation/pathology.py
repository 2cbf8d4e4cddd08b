"""How well the count and the estimate foretell the outcome."""

from collections.abc import Mapping, Sequence

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.evaluation.bootstrap import Bootstrap, band, figure, ratio
from calcmap.core.evaluation.trials import Trial
from calcmap.core.learning.examples import ENOUGH_PATIENTS, Examples
from calcmap.core.library.labels import Labels
from calcmap.core.report import Figure, FigureTable, Plot, Series

_NOTE = (
    "The count is that of the 10 nearest patients under each measure. The Brier score is the mean squared error"
    " of the figure as a probability; lower is better. Import with --keep scanner to see each scanner."
)
_BINS = 5


def pathology_figures(
    queries: Examples, labels: Sequence[Labels], trials: Mapping[str, Trial], bootstrap: Bootstrap
) -> tuple[FigureTable, tuple[Plot, ...]]:
    truth, first = queries.malignant, next(iter(trials))
    scores = {"estimate": trials[first].estimate} | {f"count, {name}": t.share_malignant for name, t in trials.items()}
    groups = {"auc": np.ones(len(truth), bool), "auc_biopsied": queries.biopsied == 1}
    headings = {
        "auc": "AUC",
        "auc_biopsied": "AUC, biopsied",
        "brier": "Brier",
        "brier_biopsied": "Brier, biopsied",
    }
    sources = np.array([dict(case.notes).get("scanner") or case.acquisition or "" for case in labels])
    for source in sorted(set(sources.tolist()) - {""}) if len(set(sources)) > 1 else ():
        if len(np.unique(queries.patients[sources == source])) >= ENOUGH_PATIENTS:
            groups[f"auc_{source}"], headings[f"auc_{source}"] = sources == source, f"AUC, {source}"

    def briers(expected: Array, interval: bool = True) -> dict[str, Figure]:
        errors = np.square(expected - truth)
        biopsied = np.where(groups["auc_biopsied"], errors, np.nan)
        return {
            "brier": figure(bootstrap.mean(errors), interval),
            "brier_biopsied": figure(bootstrap.mean(biopsied), interval),
        }

    rows = {}
    for name, score in scores.items():
        usable = {key: group & np.isfinite(score + truth) for key, group in groups.items()}
        rows[name] = {key: figure(bootstrap[cases].auc(truth[cases], score[cases])) for key, cases in usable.items()}
        rows[name] |= briers(score)
    rows["chance"] = dict.fromkeys(groups, Figure(0.5)) | briers(bootstrap.mean(truth)[0], interval=False)

    plotted = {
        name: scores[name] for name in ("estimate", f"count, {first}") if np.isfinite(scores[name] + truth).any()
    }
    diagonal = np.array([0.0, 1.0])
    plots = tuple(
        Plot(
            key,
            title,
            x,
            y,
            (
                *(draw(name, score, truth, bootstrap) for name, score in plotted.items()),
                Series(ideal, diagonal, diagonal, style="reference"),
            ),
        )
        for key, title, x, y, draw, ideal in (
            ("roc", "Malignant against benign", "1 − specificity", "Sensitivity", _roc, "chance"),
            ("calibration", "Calibration", "Figure shown", "Share malignant", _calibration, "ideal"),
        )
    )
    return FigureTable("pathology", "Pathology", _NOTE, headings, rows), plots


def _roc(name: str, score: Array, truth: Array, bootstrap: Bootstrap) -> Series:
    usable, rates = np.isfinite(score + truth), np.linspace(0, 1, 41)
    true, false = bootstrap[usable].ranked_counts(truth[usable], score[usable])
    curves = np.array(
        [np.interp(rates, x, y) for x, y in zip(ratio(false, false[:, -1:]), ratio(true, true[:, -1:]), strict=True)]
    )
    return Series(name, rates, curves[0], band([figure(column) for column in curves.T]))


def _calibration(name: str, score: Array, truth: Array, bootstrap: Bootstrap) -> Series:
    usable = np.isfinite(score + truth)
    bins = np.searchsorted(np.quantile(score[usable], np.arange(1, _BINS) / _BINS), score)
    members = [usable & (bins == number) for number in np.unique(bins[usable])]
    shares = [figure(bootstrap.mean(np.where(cases, truth, np.nan))) for cases in members]
    return Series(
        name,
        np.array([score[cases].mean() for cases in members]),
        np.array([f.value for f in shares]),
        band(shares),
    )
