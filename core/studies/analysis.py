"""From a study's mean scores to a measure: its errors, its adoption, and the next round's pairs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.errors import CalcMapError
from calcmap.core.features.catalogue import PAPER_COLUMNS
from calcmap.core.features.scaler import Scaler
from calcmap.core.learning.examples import Examples
from calcmap.core.library.library import Library
from calcmap.core.library.models import EVERYONE
from calcmap.core.library.snapshot import Snapshot
from calcmap.core.progress import Progress, silent
from calcmap.core.report import Figure, FigureTable, Plot, Report, Series
from calcmap.core.similarity import MEASURES, READERS, tuned
from calcmap.core.similarity.pairs import FEWEST_PAIRS, ScoredPairs, draw_pairs, with_identities
from calcmap.core.similarity.symmetric import SymmetricSvr, choose_settings
from calcmap.core.studies.agreement import (
    Panel,
    concordance_table,
    consensus,
    reader_map,
    reader_table,
    score_histogram,
)
from calcmap.core.studies.study import Study

Predictor = Callable[[Array], Array]  # from a mask of the pairs to learn from, to a score for every pair

_FOLDS = 5
_CLEAR_SHARE, _CLEAR_STANDARD_ERRORS = 0.05, 2.5
_WORTH_GOING_ON = 0.05  # the share by which the error fell over the last third of the pairs
_NOTE = (
    "Mean squared error on the 0 to 10 scale. Unseen cases: pairs with a patient of whom the model saw no pair."
    " The SVR’s features and parameters are chosen anew inside each fold."
)


@dataclass(frozen=True, eq=False)
class Evidence:
    """A study's pairs whose cases are still in the library, with their mean scores."""

    examples: Examples
    pairs: ScoredPairs

    @classmethod
    def of(cls, snapshot: Snapshot, study: Study, means: Array) -> Self:
        every, ids = snapshot.index.examples, np.array(study.pairs)
        usable = np.isfinite(means) & np.isin(ids, every.ids).all(axis=1)
        examples = every[np.isin(every.ids, np.union1d(ids, snapshot.models.training_examples(EVERYONE).ids))]
        return cls(examples, ScoredPairs(np.searchsorted(examples.ids, ids[usable]), means[usable]))

    def by_pairs(self) -> Iterator[Array]:
        """Masks of the pairs to train on."""
        from sklearn.model_selection import KFold  # slow to import

        rows = np.arange(len(self.pairs))
        return (np.isin(rows, seen) for seen, _ in KFold(_FOLDS, shuffle=True, random_state=0).split(rows))

    def by_cases(self) -> Iterator[Array]:
        masks = (self.pairs.among(seen) for seen, _ in self.examples.splits(_FOLDS))
        return (mask for mask in masks if mask.any())


def analyse(
    snapshot: Snapshot,
    study: Study,
    panel: Panel,
    chosen: Sequence[str],
    train: bool = False,
    progress: Progress = silent,
) -> Report:
    """The readers' consistency and, with `train`, how well each measure predicts their scores."""
    means = consensus(panel.scores_of(chosen))
    summary = f"{study.title}: {np.isfinite(means).sum():,} of {len(study.pairs):,} pairs scored by the chosen readers"
    summary += f" ({', '.join(chosen) or 'none'})." + " The cases are simulated." * study.simulated
    if not panel.readers:
        return Report(f"{study.title}: {len(study.pairs):,} pairs, and no scores yet.", ())
    tables, plots = [reader_table(panel), concordance_table(panel, chosen)], [reader_map(panel), score_histogram(means)]
    evidence = Evidence.of(snapshot, study, means)
    if train and len(evidence.pairs) >= 2 * FEWEST_PAIRS:
        errors, curve, verdict = _errors(snapshot, evidence, panel.disagreement(chosen), progress)
        tables, plots, summary = [errors, *tables], [*plots, curve], f"{summary} {verdict}"
    elif train:
        summary += f" Training needs {2 * FEWEST_PAIRS}."
    return Report(summary, tuple(tables), tuple(plots))


def _present_measure(snapshot: Snapshot) -> str:
    """Once adopted, a readers' measure has seen these scores, so the comparison is with the one before it."""
    return snapshot.default_measure if snapshot.default_measure not in READERS else "learned"


def _predictors(snapshot: Snapshot, evidence: Evidence, progress: Progress) -> dict[str, Predictor]:
    """Those of READERS, then "present" and "mean" to compare them with."""
    examples, pairs = evidence.examples, evidence.pairs
    present = snapshot.models.get(MEASURES[_present_measure(snapshot)], EVERYONE).transform(
        examples.features, examples.folds
    )
    present_gaps = np.square(present[pairs.rows[:, 0]] - present[pairs.rows[:, 1]]).sum(axis=1, keepdims=True)
    tuned_gaps = tuned.ReadersTuned.fit_scores(examples, pairs[np.arange(0)]).gaps(examples, pairs.rows)
    points = Scaler.fit(examples.features, PAPER_COLUMNS).unit(examples.features)

    def by_svr(seen: Array) -> Array:
        model = SymmetricSvr.fit(
            points, with_identities(pairs[seen], examples), choose_settings(points, pairs[seen], examples, progress)
        )
        return model.predict(points[pairs.rows[:, 0]], points[pairs.rows[:, 1]])

    def by_weights(gaps: Array) -> Predictor:
        return lambda seen: tuned.predicted(tuned.fit_parameters(gaps[seen], pairs.scores[seen]), gaps)

    return {
        "readers": by_svr,
        "readers-tuned": by_weights(tuned_gaps),
        "present": by_weights(present_gaps),
        "mean": lambda seen: np.full(len(pairs), pairs.scores[seen].mean()),
    }


def _squared_errors(predict: Predictor, pairs: ScoredPairs, masks: Iterator[Array], share: float = 1) -> Array:
    """Of each pair that is held out. With a share, only the earlier pairs are learned from: the study as it stood."""
    earlier, seen = np.arange(len(pairs)) < share * len(pairs), np.array(list(masks))
    errors = np.array([np.square(predict(mask & earlier) - pairs.scores) for mask in seen])
    return np.asarray(np.ma.masked_array(errors, seen).mean(axis=0).compressed())


def _errors(
    snapshot: Snapshot, evidence: Evidence, disagreement: float, progress: Progress
) -> tuple[FigureTable, Plot, str]:
    pairs, predictors = evidence.pairs, _predictors(snapshot, evidence, progress)

    def error(name: str, masks: Iterator[Array], share: float = 1) -> Figure:
        return Figure(float(_squared_errors(predictors[name], pairs, masks, share).mean()))

    titles = {
        **{name: MEASURES[name].title for name in ("readers", "readers-tuned")},
        "present": f"Present measure: {MEASURES[_present_measure(snapshot)].title}",
        "mean": "Always the mean score",
    }
    rows = {
        title: {"unseen_pairs": error(name, evidence.by_pairs()), "unseen_cases": error(name, evidence.by_cases())}
        for name, title in titles.items()
    }
    rows["One reader against the others"] = dict.fromkeys(("unseen_pairs", "unseen_cases"), Figure(disagreement))
    table = FigureTable(
        "errors",
        "Predicting the readers",
        _NOTE,
        {"unseen_pairs": "Unseen pairs", "unseen_cases": "Unseen cases"},
        rows,
    )

    shares = np.array([1 / 6, 1 / 3, 1 / 2, 2 / 3, 5 / 6, 1])
    curve = np.array([error("readers-tuned", evidence.by_pairs(), share).value for share in shares])
    flat = np.full(len(shares), error("present", evidence.by_pairs()).value)
    series = (
        Series("tuned", shares * len(pairs), curve),
        Series("present measure", shares * len(pairs), flat, style="reference"),
    )
    verdict = (
        "The error is still falling: another round is worthwhile."
        if curve[-1] < (1 - _WORTH_GOING_ON) * curve[3]
        else "The error has levelled off: more pairs will add little."
    )
    return table, Plot("learning_curve", "Learning curve", "Pairs scored", "Error on unseen pairs", series), verdict


def _clearly_lower(errors: Array, others: Array) -> bool:
    """By a margin that matters, and that chance would rarely give on these same pairs."""
    from scipy.stats import sem  # slow to import

    gains = others - errors
    return bool(gains.mean() > max(_CLEAR_SHARE * others.mean(), _CLEAR_STANDARD_ERRORS * sem(gains)))


def _refuse_unless_it_predicts(snapshot: Snapshot, evidence: Evidence, measure: str, progress: Progress) -> None:
    predictors = _predictors(snapshot, evidence, progress)
    own, present, mean = (
        _squared_errors(predictors[name], evidence.pairs, evidence.by_cases()) for name in (measure, "present", "mean")
    )
    if not _clearly_lower(own, mean):
        raise CalcMapError(
            "Not adopted: on unseen cases, this measure predicts the scores no better than guessing their mean,"
            f" or too little better to be sure (error {own.mean():.2f} against {mean.mean():.2f})."
            " Choose consistent readers, or add more pairs."
        )
    if _clearly_lower(present, own):
        raise CalcMapError(
            "Not adopted: on unseen cases, the present measure predicts the scores clearly better than this one"
            f" (error {present.mean():.2f} against {own.mean():.2f}). Try the other measure, or add more pairs."
        )


def adopt(library: Library, study: Study, means: Array, measure: str, progress: Progress = silent) -> None:
    """Make one of READERS the library's measure, if the scores show that it has learned something."""
    evidence = Evidence.of(library.snapshot(), study, means)
    if len(evidence.pairs) < 2 * FEWEST_PAIRS:
        raise CalcMapError(
            f"the chosen readers have scored {len(evidence.pairs)} pairs, and training needs {2 * FEWEST_PAIRS}"
        )
    _refuse_unless_it_predicts(library.snapshot(), evidence, measure, progress)
    rows = [
        (*pair, score)
        for pair, score in zip(
            evidence.examples.ids[evidence.pairs.rows].tolist(), evidence.pairs.scores.tolist(), strict=True
        )
    ]
    library.adopt_scores(rows, measure)
    library.snapshot().models.get(MEASURES[measure], EVERYONE, progress)


def go_back(library: Library) -> None:
    """To CalcMap's own measure. The readers' stay selectable."""
    library.set_facts(measure="")


def next_round(snapshot: Snapshot, study: Study, means: Array, count: int) -> Study:
    """With the pairs added whose scores would teach the tuned measure most."""
    evidence = Evidence.of(snapshot, study, means)
    examples, model = evidence.examples, tuned.ReadersTuned.fit_scores(evidence.examples, evidence.pairs)
    ids = np.array(study.pairs + study.anchors)
    asked = np.searchsorted(examples.ids, ids[np.isin(ids, examples.ids).all(axis=1)])
    # From a wide choice come odd pairs, and a model that is not quite the readers' then fits the usual ones worse.
    candidates = draw_pairs(examples, round(1.5 * count), seed=len(study.pairs), excluding=asked)
    if not len(candidates):
        raise CalcMapError("every pair that this library can give is in the study already")
    best = tuned.most_informative(
        model.parameters, model.gaps(examples, asked), model.gaps(examples, candidates), count
    )
    return study.extended([(a, b) for a, b in examples.ids[candidates[best]].tolist()])
