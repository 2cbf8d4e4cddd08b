"""Wei et al.'s learned similarity as a measure."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.features.catalogue import PAPER_COLUMNS
from calcmap.core.features.matrix import Features
from calcmap.core.features.scaler import Scaler
from calcmap.core.learning.examples import ENOUGH_PATIENTS, Examples
from calcmap.core.progress import Progress, silent
from calcmap.core.similarity.pairs import (
    FEWEST_PAIRS,
    ScoredPairs,
    draw_pairs,
    reader_pairs,
    recorded_agreement,
    with_identities,
)
from calcmap.core.similarity.protocol import UNTRAINED, LabelTrained, usual_distance
from calcmap.core.similarity.symmetric import SvrParameters, SymmetricSvr, choose_settings

_TRAINING_CASES = 200
# A trace of plain distance keeps apart the cases that the regression cannot tell apart.
_PLAIN_WEIGHT = 0.1


def training_pairs(examples: Examples) -> tuple[Examples, ScoredPairs] | None:
    """Cases and their scored pairs; None where too few patients have terms."""
    described = examples[examples.described].sample(_TRAINING_CASES)
    if described.patient_count < 2 * ENOUGH_PATIENTS or len(set(described.descriptions)) < 2:
        return None
    return described, recorded_agreement(described, draw_pairs(described))


@dataclass(frozen=True, eq=False)
class Svr(LabelTrained):
    title: ClassVar[str] = "Symmetric SVR"
    scaler: Scaler
    regression: SymmetricSvr
    to_point: Array
    plain_weight: float
    sentence: str

    @classmethod
    def fit(cls, examples: Examples, progress: Progress = silent) -> Self:
        if (found := training_pairs(examples)) is None:
            return cls._untrained(examples)
        source = (
            f"the agreement of the terms and assessments recorded for {len(found[1])} pairs of this library’s cases"
        )
        return cls.fit_scores(*found, source, progress)

    @classmethod
    def _untrained(cls, examples: Examples) -> Self:
        scaler = Scaler.fit(examples.features, PAPER_COLUMNS)
        nothing = SymmetricSvr(SvrParameters((0,)), np.zeros((0, 1)), np.zeros((0, 0)), 0.0)
        return cls(scaler, nothing, np.zeros((0, 0)), 1 / usual_distance(scaler.unit(examples.features)), UNTRAINED)

    @classmethod
    def fit_scores(cls, examples: Examples, pairs: ScoredPairs, source: str, progress: Progress = silent) -> Self:
        scaler = Scaler.fit(examples.features, PAPER_COLUMNS)
        points = scaler.unit(examples.features)
        settings = choose_settings(points, pairs, examples, progress)
        regression = SymmetricSvr.fit(points, with_identities(pairs, examples), settings)
        to_point = regression.embedding()
        to_point /= usual_distance(regression.kernel(points) @ to_point)
        sentence = f"Learned from {source}, on {len(settings.columns)} of Wei et al.’s 18 features."
        return cls(scaler, regression, to_point, _PLAIN_WEIGHT / usual_distance(points), sentence)

    def transform(self, features: Features, folds: Array) -> Array:
        points = self.scaler.unit(features)
        return np.hstack([self.regression.kernel(points) @ self.to_point, points * self.plain_weight]).astype(
            np.float32
        )


class ReadersSvr(Svr):
    """On the scores of a reader study that the library has adopted."""

    title: ClassVar[str] = "This site’s readers (SVR)"

    @classmethod
    def fit(cls, examples: Examples, progress: Progress = silent) -> Self:
        if len(pairs := reader_pairs(examples)) < FEWEST_PAIRS:
            return cls._untrained(examples)
        return cls.fit_scores(examples, pairs, f"this site’s readers’ scores of {len(pairs)} pairs", progress)
