"""The relevance models as term models, with their smoothing and clusters chosen by cross-validation."""

from dataclasses import dataclass, replace
from functools import cache
from typing import ClassVar, Self

import numpy as np

from calcmap.core.annotation.relevance import (
    Clustering,
    ImageClusters,
    Kind,
    RelevanceModel,
    RelevanceParameters,
    cluster_images,
)
from calcmap.core.annotation.visterms import Textures, Visterms
from calcmap.core.arrays import Array
from calcmap.core.features.description import Description
from calcmap.core.learning.examples import ENOUGH_PATIENTS, Examples
from calcmap.core.progress import Progress, silent

TRAINING_CASES = 1_500  # nearest-neighbour clusters compare every image with every other
PAPER_SETTINGS = {
    Kind.CMRM: RelevanceParameters(Kind.CMRM, alpha=0.1, beta=0.9),
    Kind.CQL: RelevanceParameters(Kind.CQL, k=25, gamma=0.1, delta=0.2),
    Kind.CBDM: RelevanceParameters(Kind.CBDM),
}
_WORD_SMOOTHING, _VISTERM_SMOOTHING = (0.1, 0.5), (0.2, 0.5, 0.8, 0.95)
_CHOICES: dict[str, tuple[float, ...]] = {
    "beta": _VISTERM_SMOOTHING,
    "delta": _VISTERM_SMOOTHING,
    "k": (10, 25, 50),
    "alpha": _WORD_SMOOTHING,
    "gamma": _WORD_SMOOTHING,
}
_USED = {Kind.CMRM: ("beta", "alpha"), Kind.CQL: ("delta", "k", "gamma"), Kind.CBDM: tuple(_CHOICES)}


def average_precisions(truth: Array, scores: Array) -> Array:
    """(n_terms,), from two arrays of (n_cases, n_terms)."""
    ranked = np.take_along_axis(truth, np.argsort(-scores, axis=0), axis=0)
    at_each_hit = ranked * ranked.cumsum(axis=0) / np.arange(1, len(ranked) + 1)[:, None]
    return np.asarray(at_each_hit.sum(axis=0) / ranked.sum(axis=0))


def choose_settings(examples: Examples, visterms: Array, start: RelevanceParameters) -> RelevanceParameters:
    """One parameter at a time, by the average precision of the terms of patients who were held out."""
    if examples.patient_count < ENOUGH_PATIENTS:
        return start
    words, splits = examples.terms.astype(int), list(examples.splits(3))

    @cache
    def clusters(split: int, k: int) -> ImageClusters | None:
        seen = splits[split][0]
        return None if start.kind is Kind.CMRM else cluster_images(words[seen], visterms[seen], start.clustering, k)

    @cache
    def precision(settings: RelevanceParameters) -> float:
        scores = np.zeros(words.shape)
        for split, (seen, unseen) in enumerate(splits):
            model = RelevanceModel.fit(words[seen], visterms[seen], settings, clusters(split, settings.k))
            scores[unseen] = model.predict(visterms[unseen])
        # Weighted by the root of a term's count, so that a term with two cases does not decide.
        return float(average_precisions(words, scores) @ np.sqrt(words.sum(axis=0)))

    best = start
    for name in _USED[start.kind]:
        if name != "k" or start.clustering is not Clustering.CATEGORY:
            best = max([best, *(replace(best, **{name: value}) for value in _CHOICES[name])], key=precision)  # type: ignore[arg-type]
    return best


@dataclass(frozen=True, eq=False)
class _RelevanceTerms:
    kind: ClassVar[Kind]
    starts_from_simulation: ClassVar[bool] = False

    vocabulary: tuple[str, ...]
    settings: RelevanceParameters
    visterms: Visterms
    model: RelevanceModel
    terms_per_case: float

    @classmethod
    def fit(cls, examples: Examples, progress: Progress = silent) -> Self:
        described, textures = examples[examples.described].sample(TRAINING_CASES).with_textures()
        settings = PAPER_SETTINGS[cls.kind]
        if not len(described):
            nothing = np.zeros(0)
            return cls((), settings, Visterms(Textures.GABOR, nothing, nothing), RelevanceModel(nothing, nothing), 0)
        progress("Learning visterms", 0, 2)
        visterms = Visterms.fit(textures, Textures.AT_REPRESENTATION)
        counts = visterms.counts(textures)
        progress(f"Choosing {cls.kind}’s smoothing", 1, 2)
        settings = choose_settings(described, counts, settings)
        model = RelevanceModel.fit(described.terms.astype(int), counts, settings)
        return cls(described.vocabulary, settings, visterms, model, float(described.terms.sum(axis=1).mean()))

    def predict(self, description: Description) -> Array:
        if not self.vocabulary:
            return np.zeros(0)
        shares = self.model.predict(self.visterms.counts(description.textures[None]))[0]
        return np.asarray(1 - (1 - shares) ** self.terms_per_case)  # the chance of being among a case's terms


class Cmrm(_RelevanceTerms):
    title: ClassVar[str] = "CMRM"
    kind = Kind.CMRM


class Cql(_RelevanceTerms):
    title: ClassVar[str] = "CQL"
    kind = Kind.CQL


class Cbdm(_RelevanceTerms):
    title: ClassVar[str] = "CBDM"
    kind = Kind.CBDM
