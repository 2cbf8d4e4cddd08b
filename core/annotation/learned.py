"""The default term model: what the encoder learned of the whole lexicon, corrected by a library's own labels."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from calcmap.core.arrays import Array
from calcmap.core.features.description import Description
from calcmap.core.features.matrix import Features
from calcmap.core.learning.examples import Examples
from calcmap.core.learning.kernels import Kernel, ridge
from calcmap.core.lexicon import KINDS_OF_PLEOMORPHIC
from calcmap.core.progress import Progress, silent

_SHARPNESS, _PENALTY = 0.35, 1.5
_SIMULATION_WEIGHT = 0.35
# How much of a term's commonness in the library is taken out of its odds. With none of it taken out, the
# commonest term nearly always leads. With all of it, a rare term leads on the faintest evidence.
_EVENING = 0.9
_RAREST, _USUAL, _COMMONEST = 0.06, 0.3, 0.5


@dataclass(frozen=True, eq=False)
class LearnedTerms:
    """A kernel regression of what the simulation leaves unexplained. Where no case is near, the simulation stands."""

    title: ClassVar[str] = "CalcMap (learned)"
    starts_from_simulation: ClassVar[bool] = True

    vocabulary: tuple[str, ...]
    kernel: Kernel
    weights: Array  # (n_anchors, n_terms)
    offsets: Array  # (n_terms,)
    odds_factors: Array  # (n_terms,)

    @classmethod
    def fit(cls, examples: Examples, progress: Progress = silent) -> Self:
        described = examples[examples.described]
        vocabulary, kernel = _vocabulary(described), Kernel.fit(described, _SHARPNESS)
        has = np.zeros((len(described), len(vocabulary)))
        has[:, : len(described.vocabulary)] = described.terms
        commonness = np.clip(has.sum(axis=0) / max(len(has), 1), _RAREST, _COMMONEST)
        factors = (_odds(_USUAL) / _odds(commonness)) ** _EVENING
        if not len(described):
            return cls(vocabulary, kernel, has, np.zeros(len(vocabulary)), factors)
        basis, unexplained = kernel.basis(), has - _SIMULATION_WEIGHT * _by_simulation(described.features, vocabulary)
        weights, offsets = ridge(kernel(described.features) @ basis, unexplained, _PENALTY)
        return cls(vocabulary, kernel, basis @ weights, offsets, factors)

    def predict(self, description: Description) -> Array:
        start = _SIMULATION_WEIGHT * _by_simulation(description.features, self.vocabulary)[0]
        expected = start + self.kernel(description.features)[0] @ self.weights + self.offsets
        # Rounded off, not cut, at 0 and 1, so that unlikely terms keep their order.
        share = (np.logaddexp(0, 60 * expected) - np.logaddexp(0, 60 * (expected - 1))) / 60
        return np.asarray(share * self.odds_factors / (share * self.odds_factors + 1 - share))


def _vocabulary(described: Examples) -> tuple[str, ...]:
    """The library's terms, then the encoder's. Where the library says "pleomorphic", that stands for its kinds."""
    own = described.vocabulary
    covered = (*own, *(KINDS_OF_PLEOMORPHIC if "pleomorphic" in own else ()))
    return (*own, *(term for term in described.features.encoder.terms if term not in covered))


def _by_simulation(features: Features, vocabulary: tuple[str, ...]) -> Array:
    """(n_cases, n_terms). It is 0 for a term that the encoder never learned, such as a site's own."""
    encoder = features.encoder
    counts_for = [
        [term == learned or (term == "pleomorphic" and learned in KINDS_OF_PLEOMORPHIC) for term in vocabulary]
        for learned in encoder.terms
    ]
    return np.asarray(encoder.term_scores(features.encodings) @ np.reshape(counts_for, (-1, len(vocabulary))))


def _odds(share: Array | float) -> Array:
    return np.asarray(share / (1 - share))
